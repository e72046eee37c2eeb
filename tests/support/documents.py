"""Write Word files and PDFs for the tests."""

from pathlib import Path

import docx
import pypdf
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

FILES = Path(__file__).parents[1] / "documents/files"
PREFIXES = nsdecls("w", "m", "r", "c") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def write_word(path, body, footnotes="", document=None):
    document = document or docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {PREFIXES}>{body}</w:body>"))
    if footnotes:
        content = f"<w:footnotes {PREFIXES}>{footnotes}</w:footnotes>".encode()
        kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
        part = Part(PackURI("/word/footnotes.xml"), kind, content, document.part.package)
        document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(path)


def write_pdf(path, pages, outline=()):
    """Each page is a list of lines. Each entry of the outline is (title, level from 0, page from 1)."""
    writer, names = pypdf.PdfWriter(), {"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica"}
    font = DictionaryObject({NameObject(f"/{key}"): NameObject(f"/{name}") for key, name in names.items()})
    for lines in pages:
        page, stream = writer.add_blank_page(900, 2000), DecodedStreamObject()
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
        stream.set_data(f"BT /F 10 Tf 20 1980 Td 12 TL {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page.replace_contents(stream)
    above = []
    for title, level, page in outline:
        del above[level:]
        above.append(writer.add_outline_item(title=title, page_number=page - 1, parent=above[-1] if above else None))
    writer.write(path)
