import shutil

import docx
import pytest

from helpers.documents import Documents
from tests.support.documents import FILES, run, write_word


def text_in(folder):
    return "\n".join(passage.text for passage in Documents(folder).passages)


def field(code, result="", form=""):
    begin = (
        f'<w:r><w:fldChar w:fldCharType="begin">{form}</w:fldChar></w:r><w:r><w:instrText>{code}</w:instrText></w:r>'
    )
    return f'{begin}<w:r><w:fldChar w:fldCharType="separate"/></w:r>{result}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def control(content):
    return f'<w:sdt><w:sdtPr><w:alias w:val="Amount"/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>'


def cell(text, look=""):
    return f"<w:tc><w:tcPr>{look}</w:tcPr><w:p>{run(text)}</w:p></w:tc>"


MENU = (
    '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="80"/><w:listEntry w:val="95"/></w:ddList></w:ffData>'
)
BOX = f"<w:txbxContent><w:p>{run('95')}</w:p></w:txbxContent>"


def test_tracked_changes_are_accepted(folder):
    shutil.copy(FILES / "tracked_changes.docx", folder)
    assert text_in(folder) == "The fee is 95 euros.\nPay at the desk. Bring a photo."


@pytest.mark.parametrize(
    ("middle", "seen"),
    [
        (control(run("95")), "95"),
        (control(f"<w:ins>{control(run('95'))}</w:ins>"), "95"),
        (f"<w:ins><w:del>{run('80')}</w:del></w:ins><w:ins>{run('95')}</w:ins>", "95"),
        (f'<w:fldSimple w:instr="REF fee">{run("95")}</w:fldSimple>', "95"),
        (field("DOCPROPERTY fee", run("95")), "95"),
        (field("FORMDROPDOWN", form=MENU), "95"),
        (field("FORMCHECKBOX", form="<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"), "☒"),
        (field("FORMCHECKBOX", form='<w:ffData><w:checkBox><w:default w:val="0"/></w:checkBox></w:ffData>'), "☐"),
        (f'<w:hyperlink w:anchor="fees"><w:ins>{run("95")}</w:ins></w:hyperlink>', "95"),
        (f"<w:smartTag>{run('95')}</w:smartTag>", "95"),
        (run("80", "<w:vanish/>") + run("95", '<w:vanish w:val="0"/>'), "95"),
        (run("95", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"), "95"),
        (run("80", "<w:strike/>") + run(" 95"), "[struck out: 80] 95"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10^6"),
        ("<m:oMath><m:r><m:t>n+5</m:t></m:r></m:oMath>", "n+5"),
        (f"<w:r><w:ruby><w:rt>{run('bǎi')}</w:rt><w:rubyBase>{run('百')}</w:rubyBase></w:ruby></w:r>", "百"),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
            "</mc:AlternateContent></w:r>",
            " [text box: 95] ",
        ),
    ],
)
def test_what_a_person_sees_in_a_sentence_is_read(folder, middle, seen):
    write_word(folder / "a.docx", f"<w:p>{run('The fee is ')}{middle}{run(' euros.')}</w:p>")
    assert (text_in(folder), Documents(folder).notes) == (f"The fee is {seen} euros.", [])


@pytest.mark.parametrize(
    ("middle", "kind"),
    [
        (
            "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "equation",
        ),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', "symbol"),
        ("<w:r><w:object/></w:r>", "embedded object"),
        ("<w:r><w:drawing><c:chart/></w:drawing></w:r>", "chart"),
    ],
)
def test_what_cannot_be_read_leaves_a_mark_and_a_note(folder, middle, kind):
    write_word(folder / "a.docx", f"<w:p>{run('Pay ')}{middle}{run(' now.')}</w:p>")
    assert text_in(folder) == f"Pay [{kind}] now."
    assert Documents(folder).notes == [f"a.docx has 1 {kind} that could not be read, shown as [{kind}]."]


def test_a_mark_in_the_middle_of_a_run_keeps_its_place(folder):
    write_word(folder / "a.docx", '<w:p><w:r><w:t>Age</w:t><w:sym w:char="F0B3"/><w:t>18.</w:t></w:r></w:p>')
    assert text_in(folder) == "Age[symbol]18."


def test_whole_paragraphs_and_rows_follow_the_changes(folder):
    joined = f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Pay by ')}</w:p><w:p>{run('May.')}</w:p>"
    rows = [
        f"<w:tr>{cell('Law', '<w:vMerge w:val=' + repr('restart') + '/>')}{control(cell('40'))}</w:tr>",
        f"<w:tr><w:trPr><w:ins/></w:trPr>{cell('', '<w:vMerge/>')}{cell('45')}</w:tr>",
        f"<w:tr><w:trPr><w:del/></w:trPr>{cell('Latin')}{cell('9')}</w:tr>",
    ]
    write_word(folder / "a.docx", control(joined) + f"<w:tbl><w:tblPr/><w:tblGrid/>{''.join(rows)}</w:tbl>")
    assert text_in(folder) == "Pay by May.\nLaw | 40\nLaw | 45"


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def heading(text):
    return f'<w:p><w:pPr><w:pStyle w:val="Heading2"/></w:pPr>{run(text)}</w:p>'


def test_a_table_keeps_its_columns_its_heading_and_its_pages(folder):
    turned = "".join(f"<w:tc><w:p><w:r><w:lastRenderedPageBreak/></w:r>{run(text)}</w:p></w:tc>" for text in "XY")
    rows = [
        f"<w:tc>{heading('Mon')}</w:tc><w:tc>{heading('Tue')}</w:tc>",
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cell("Maths"),
        cell("Trip", '<w:gridSpan w:val="2"/>'),
        turned,
    ]
    before = f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('See below.')}</w:p>"
    write_word(folder / "a.docx", f"{heading('Week')}{before}{table(*rows)}<w:p>{run('Be early.')}</w:p>")
    assert [(p.page, p.heading, p.text) for p in Documents(folder).passages] == [
        (1, "Week", "See below."),
        (1, "Week", "Mon | Tue\n| Maths\nTrip | Trip"),
        (2, "Week", "Mon | Tue\nX | Y"),
        (2, "Week", "Be early."),
    ]


def test_unusual_styles_and_merges_do_not_make_a_file_damaged(folder):
    document = docx.Document()
    document.styles.add_style("Key", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.styles["Quote"].element.type = None
    secret = run("It is 42.", '<w:rStyle w:val="Key"/><w:vanish/>')
    rows = [
        "<w:trPr><w:del/></w:trPr>" + cell("Old", '<w:vMerge w:val="restart"/>'),
        cell("", "<w:vMerge/>") + cell("9"),
    ]
    write_word(folder / "a.docx", f"<w:p>{run('Why?')}{secret}</w:p>{table(*rows)}", document=document)
    assert text_in(folder) == "Why?\n| 9"


def test_a_footnote_is_read_where_it_is_marked_and_a_footer_once(folder):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Valid until June."
    body = f'{heading("Fees")}<w:p>{run("It is free.")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    note = f'<w:footnote w:id="2"><w:p><w:ins>{run("For members.")}</w:ins></w:p></w:footnote>'
    write_word(folder / "a.docx", body, note, document)
    assert [(p.source, p.text) for p in Documents(folder).passages] == [
        ("a.docx, page 1, Fees", "It is free. [footnote: For members.]"),
        ("a.docx", "Valid until June."),
    ]


def test_a_heading_is_a_paragraph_with_a_heading_style_or_one_based_on_it(folder):
    document = docx.Document()
    document.styles.add_style("Regra", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles[
        "Heading 2"
    ]
    document.add_heading("Club", 0)
    document.add_heading("Money", 1)
    document.add_paragraph().add_run("Looks like one").bold = True
    document.add_paragraph("Pay in May.")
    layout = document.add_table(1, 1).cell(0, 0)
    layout.add_paragraph("Do we refund?", "Regra")
    layout.add_paragraph("Never.")
    document.save(folder / "a.docx")
    assert [(p.section, p.text) for p in Documents(folder).passages] == [
        ("Money", "Club\nLooks like one\nPay in May."),
        ("Money > Do we refund?", "Never."),
    ]
