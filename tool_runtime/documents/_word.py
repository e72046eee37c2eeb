"""A Word file, as a person sees it once every change is accepted.

python-docx reads only plain runs of text. So each thing that it would skip is first turned into one.
Pictures, comments, hidden text and the numbers that Word adds to lists are left out.
"""

import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

import docx
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from tool_runtime.documents._parts import Contents, Heading, Paragraph, Unreadable

MAX_UNPACKED_BYTES = 300_000_000
_PREFIXES = {**nsmap, "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006"}
_ON = 'not(@w:val="0" or @w:val="false" or @w:val="off")'
_UNSEEN = (
    ".//w:tr[w:trPr/w:del] | .//w:tc[w:tcPr/w:cellDel] | .//w:del[*] | .//w:moveFrom[*] | .//mc:Fallback | .//w:rt"
    f" | .//w:r[w:rPr/w:vanish[{_ON}]] | .//w:rPrChange | .//w:pPrChange | .//w:sdtPr | .//w:sdtEndPr"
)
_WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "fldSimple", "hyperlink", "smartTag", "customXml", "dir", "bdo")
_UNREAD = {
    # Joined up, the letters of a fraction or a power would be another number.
    "equation": ".//m:oMath[*[not(self::m:r)]//m:t]",
    "symbol": ".//w:sym",
    "chart": ".//c:chart",
    "diagram": ".//dgm:relIds",
    "embedded object": ".//w:object | .//w:altChunk",
}
_BODY_TEXT = 9  # The outline level of a paragraph that is not a heading.


def read(data: bytes) -> Contents:
    """A Word file has no fixed pages. These follow the breaks that Word last drew, or else those that were typed."""
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    document = docx.Document(io.BytesIO(data))
    body, unread = document.element.body, Counter[str]()
    styles = {style.styleId: style for style in _find(document.styles.element, "w:style[@w:styleId]")}
    related = [(link.reltype.rpartition("/")[2], link) for link in document.part.rels.values()]
    margins = [link.target_part.element for kind, link in related if kind in ("header", "footer")]
    notes = [parse_xml(link.target_part.blob) for kind, link in related if kind in ("footnotes", "endnotes")]
    for story in [body, *margins, *notes]:
        _accept_changes(story, styles)
    for story in [*notes, *margins, body]:
        unread += _mark_the_unread(story)
        _spell_out(story, notes)

    contents = Contents(gaps=[_gap(kind, count) for kind, count in unread.items()])
    contents.parts += _parts(body, styles)
    repeated = dict.fromkeys(_text_of(margin) for margin in margins)
    contents.parts += (Paragraph(text, is_placed=False) for text in repeated)
    return contents


def _gap(kind: str, count: int) -> str:
    return f"has {count} {kind}{'s' * (count > 1)} that could not be read, shown as [{kind}]"


def _find(element: Any, path: str) -> list[Any]:
    return list(etree._Element.xpath(element, path, namespaces=_PREFIXES))


def _accept_changes(story: Any, styles: dict[str, Any]) -> None:
    hidden = {name for name, style in styles.items() if _find(style, f"w:rPr/w:vanish[{_ON}]")}
    styled = _find(story, ".//w:r[w:rPr/w:rStyle] | .//w:p[w:pPr/w:pStyle]")
    for element in {*_find(story, _UNSEEN), *(each for each in styled if each.style in hidden)}:
        element.getparent().remove(element)
    etree.strip_tags(story, *(qn(f"w:{name}") for name in _WRAPPERS))
    for paragraph in reversed(_find(story, ".//w:p[w:pPr/w:rPr[w:del or w:moveFrom]]")):  # Its end was deleted.
        if following := _find(paragraph, "following-sibling::*[self::w:p or self::w:tbl][1][self::w:p]"):
            place = int(following[0].pPr is not None)
            following[0][place:place] = _find(paragraph, "*[not(self::w:pPr)]")


def _mark_the_unread(story: Any) -> Counter[str]:
    unread = Counter[str]()
    for kind, path in _UNREAD.items():
        for element in _find(story, path):
            unread[kind] += 1
            _put(f"[{kind}]", element)
    return unread


def _spell_out(story: Any, notes: list[Any]) -> None:
    for equation in _find(story, ".//m:oMath"):
        _put("".join(_find(equation, ".//m:t/text()")), equation)
    for ruby in _find(story, ".//w:ruby"):  # Characters with their pronunciation above them.
        _put("".join(_find(ruby, ".//w:t/text()")), ruby)
    for box in _find(story, ".//w:ffData/w:checkBox"):
        _put("☒" if _find(box, f"w:checked[{_ON}] | w:default[not(../w:checked)][{_ON}]") else "☐", box)
    for menu in _find(story, ".//w:ffData/w:ddList"):
        chosen = int([*_find(menu, "w:result/@w:val"), *_find(menu, "w:default/@w:val"), 0][0])
        _put("".join(_find(menu, f"w:listEntry[{chosen + 1}]/@w:val")), menu)
    for raised in _find(story, './/w:r[w:rPr/w:vertAlign/@w:val="superscript"]/w:t[text()]'):
        raised.text = f"^{raised.text}" if any(map(str.isdigit, raised.text)) else raised.text  # 10^6 is not 106.
    for struck in _find(story, f".//w:r[w:rPr/w:strike[{_ON}] or w:rPr/w:dstrike[{_ON}]]/w:t[text()]"):
        struck.text = f"[struck out: {struck.text}]"
    for kind in ("footnote", "endnote"):
        by_number = {note.get(qn("w:id")): note for part in notes for note in part.findall(qn(f"w:{kind}"))}
        for mark in _find(story, f".//w:{kind}Reference"):
            if (note := by_number.get(mark.get(qn("w:id")))) is not None:
                _put(f" [{kind}: {_text_of(note)}]", mark)
    for box in reversed(_find(story, ".//w:txbxContent")):
        _put(f" [text box: {_text_of(box)}] ", box)


def _put(text: str, element: Any) -> None:
    """Plain text in the element's place."""
    run = OxmlElement("w:r")
    run.text = text
    if inline := _find(element, "ancestor-or-self::*[parent::w:r or parent::w:p][1]"):
        for piece in run[::-1] if inline[0].getparent().tag == run.tag else [run]:
            inline[0].addnext(piece)
    else:
        element.addnext(paragraph := OxmlElement("w:p"))
        paragraph.append(run)
    element.getparent().remove(element)


def _text_of(story: Any) -> str:
    return " ".join(" ".join(paragraph.text for paragraph in _find(story, ".//w:p")).split())


def _parts(body: Any, styles: dict[str, Any]) -> Iterator[Heading | Paragraph]:
    rows_of = cache(_rows)  # A long table comes up once for each of its pages.
    for (page, table), pairs in groupby(_paged(body, styles), lambda pair: (pair[0], _table_of(pair[1]))):
        blocks = [block for _, block in pairs]
        if table is not None:  # On a later page too, it begins with the row that says what its columns are.
            rows = rows_of(table)
            first = next(row for row in rows if not _lays_out(row, styles))
            yield Paragraph("\n".join(rows[row] for row in dict.fromkeys([first, *blocks])), page, is_table=True)
            continue
        for block in blocks:
            level = _level(block, styles)
            yield Heading(block.text, level, page) if level < _BODY_TEXT else Paragraph(block.text, page)


def _paged(body: Any, styles: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    """Each paragraph and each row, with the page on which it begins."""
    drawn, page = ".//w:lastRenderedPageBreak", 1
    breaks = drawn if _find(body, drawn) else f'.//w:br[@w:type="page"] | .//w:pageBreakBefore[{_ON}]'
    after_text = f"({breaks})[preceding-sibling::w:t or ../preceding-sibling::w:r/w:t]"
    for block in _blocks(body, styles):
        cells = _find(block, "w:tc") or [block]  # Each cell of a row has the same break.
        crossed, late = (max(len(_find(cell, path)) for cell in cells) for path in (breaks, after_text))
        yield page + crossed - late, block
        page += crossed


def _blocks(body: Any, styles: dict[str, Any]) -> Iterator[Any]:
    for block in _find(body, "w:p | w:tbl/w:tr"):
        if _lays_out(block, styles):
            yield from (inner for cell in _find(block, "w:tc") for inner in _blocks(cell, styles))
        else:
            yield block


def _lays_out(row: Any, styles: dict[str, Any]) -> bool:
    """Does it hold a section's heading? A row of short cells in a heading's style only names the columns."""
    cells = [_find(cell, "w:p[.//w:t]") for cell in _find(row, "w:tc")]
    headed = [cell for cell in cells if any(_level(paragraph, styles) < _BODY_TEXT for paragraph in cell)]
    return any(len(cells) == 1 or len(cell) > 1 for cell in headed)


def _table_of(block: Any) -> Any:
    return block.getparent() if block.tag == qn("w:tr") else None


def _rows(table: Any) -> dict[Any, str]:
    """A merged cell's text is in each row and column that it spans."""
    rows, above = {}, list[str]()
    for row in _find(table, "w:tr"):
        texts = [""] * row.grid_before
        for cell in _find(row, "w:tc"):
            text = "".join(above[len(texts) :][:1]) if cell.vMerge == "continue" else _text_of(cell)
            texts += [text] * cell.grid_span
        rows[row], above = " | ".join(texts), texts
    return rows


def _level(paragraph: Any, styles: dict[str, Any]) -> int:
    """The paragraph's own outline level, or its style's, or that of a style which this one is based on."""
    outline = "w:pPr/w:outlineLvl/@w:val"
    if own := _find(paragraph, outline):
        return int(own[0])
    style = styles.get(paragraph.style)
    for _ in styles:  # A damaged file's styles can form a circle.
        if style is None:
            break
        kind, _, number = (style.name_val or "").lower().partition(" ")  # These names are English in every language.
        if (kind, number) == ("title", ""):
            return -1
        if kind == "heading" and number.isdecimal():
            return int(number) - 1
        if marked := _find(style, outline):
            return int(marked[0])
        style = styles.get(style.basedOn_val)
    return _BODY_TEXT
