"""The course in Portuguese and Chinese."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from markdown_it import MarkdownIt

from agent_course import check, setup
from agent_course.authoring.paragraphs import paragraphs, with_paragraphs
from agent_course.text.editions import translated, translations
from tests.support import grading
from tests.support.browser import browser, course, page, run_all_cells, running_lab  # noqa: F401
from tests.support.instructor import clone, command, download, files_in, folder, plant, refused, work_in  # noqa: F401
from tests.support.lessons import NOTEBOOKS, ROOT, committed
from tool_runtime.confinement import why_unconfinable

LESSON = "notebooks/04_custom_tool.ipynb"
EXERCISE = {"en": "### Exercise 04.1", "pt-BR": "### Exercício 04.1", "zh-CN": "### 练习 04.1"}
OTHERS = ("pt-BR", "zh-CN")
every_other = pytest.mark.parametrize("language", OTHERS)


def cells(path, kind="markdown"):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path))


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    plant(path, text.replace(old, new))


def test_no_translation_is_stale(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "Every translation is up to date" in command("translations")


@every_other
def test_init_translates_every_paragraph_and_no_code(language, tmp_path):
    command("init", tmp_path, "--language", language)
    for english in [*NOTEBOOKS.glob("[!.]*.ipynb"), *NOTEBOOKS.glob("solutions/[!.]*.ipynb")]:
        path = tmp_path / english.relative_to(ROOT)
        assert cells(path, "code") == cells(english, "code")
        assert [cell.metadata for cell in cells(path)] == [cell.metadata for cell in cells(english)]
        same = set(paragraphs(prose(path))) & set(paragraphs(prose(english)))
        assert [text for text in same if len(re.sub(r"`.*?`|\||^> .*", "", text).split()) > 8] == []
        assert (path.parent / re.search(r"\((\S*translations\.md)\)", cells(path)[0].source)[1]).is_file()
        bold = [MarkdownIt().render(prose(each)).count("<strong>") for each in (path, english)]
        assert bold[0] == bold[1], path.name  # Markdown's bold fails beside Chinese punctuation.
    assert "Nothing to copy" in (said := command("init", tmp_path)) and "Kept" not in said


def test_changing_language_copies_the_answers_and_overwrites_nothing(tmp_path):
    command("init", tmp_path, "--language", "pt_br")
    edit(tmp_path / LESSON, "return ...", "return 'mine'")
    before = files_in(tmp_path / "notebooks")
    for language in ("zh-CN", "en"):
        assert f"notebooks-{language}" in command("init", tmp_path, "--language", language)
        copy = tmp_path / LESSON.replace("notebooks", f"notebooks-{language}")
        assert EXERCISE[language] in prose(copy) and "'mine'" in copy.read_text(encoding="utf-8")
    for english in NOTEBOOKS.glob("[!.]*.ipynb"):
        assert paragraphs(prose(tmp_path / "notebooks-en" / english.name)) == paragraphs(prose(english))
    edit(copy, "'mine'", "'newer'")
    for language in ("pt", "EN"):
        command("init", tmp_path, "--language", language)
    assert "'newer'" in copy.read_text(encoding="utf-8") and files_in(tmp_path / "notebooks") == before


@pytest.mark.parametrize("words", [("init", "../out"), ("handout", "../out"), ("lab",)])
@pytest.mark.parametrize("language", ["fr", "pt-PT", "zh-TW", "", "../pt-BR"])
def test_an_unknown_language_is_refused_with_the_choices(tmp_path, monkeypatch, words, language):
    monkeypatch.chdir(plant(tmp_path / "course" / "handout.json", "{}").parent)
    assert "en, pt-BR, zh-CN" in refused(*words, "--language", language)


def test_changed_english_is_shown_in_english_and_listed(clone):
    edit(LESSON, "Models are poor at counting.", "Models are poor at counting words.")
    edit("notebooks/checks/04_custom_tool.py", "even one that comes twice", "even one that comes three times")
    command("handout", "../out", "04", "--language", "pt-BR")
    assert "poor at counting words." in (text := prose(f"../out/{LESSON}")) and EXERCISE["pt-BR"] in text
    said = command("translations", "04", status=1)
    for language in OTHERS:
        assert f"{language}/04_custom_tool.po: not translated, so it is shown in English: Models are poor" in said
    assert "three times" in said and "8 to fix" in said
    assert "4 to fix" in command("translations", "04", "--update", status=1)
    assert not [text for text in translations("pt-BR", "04_custom_tool") if "poor at counting" in text]
    edit("notebooks/translations/pt-BR/04_custom_tool.po", "#, fuzzy\n", "")
    assert "2 to fix" in command("translations", "04", status=1)


def test_a_faulty_correction_is_named(clone):
    edit(
        path := "notebooks/translations/pt-BR/04_custom_tool.po", 'msgstr "### Exercício 04.1', 'msgstr "Exercício 04.1'
    )
    assert "the translation changes its code" in command("translations", "04", status=1)
    edit(path, 'msgstr "Exercício 04.1', 'oops "Exercício 04.1')
    assert re.search(r"04_custom_tool\.po, line \d+", refused("handout", "../out", "04", "--language", "pt-BR"))


def test_only_prose_is_a_paragraph():
    text = "# A\n\nOne\ntwo.\n\n```\nOne two.\n\n# A\n```\n\n- x\n  - y\n\n| h |\n|---|\n| r |"
    assert paragraphs(text) == ["# A", "One two.", "- x", "- y", "| h |", "| r |"]
    new = with_paragraphs(text, {"# A": "# B", "One two.": "Um.", "- y": "- z", "| r |": "| s |"})
    assert new == "# B\n\nUm.\n\n```\nOne two.\n\n# A\n```\n\n- x\n  - z\n\n| h |\n|---|\n| s |"


def english_in(text):
    return re.findall(r"\b(?:the|and|your|you|for|with|not|is)\b", text)


@every_other
def test_the_banner_and_a_checks_feedback_follow_the_notebooks_folder(folder, language, capsys, monkeypatch):
    command("init", ".", "--language", language)
    monkeypatch.chdir(f"notebooks-{language}")
    setup(default="recorded")
    result = check("23.1", max)
    shown = capsys.readouterr().out
    assert "SmolLM3-3B" in shown and all(number in shown for number in re.findall(r"\d+", result.message))
    assert english_in(shown) == [] and english_in(result.message)
    monkeypatch.chdir("../notebooks")
    check("23.1", ...)
    assert "not done yet" in capsys.readouterr().out


@every_other
def test_the_praise_for_every_solution_is_translated(language):
    for path in NOTEBOOKS.glob("solutions/[!.]*.ipynb"):
        shown = (output.get("data", {}) for output in committed(f"solutions/{path.name}").outputs)
        for message in (each["message"] for data in shown for kind, each in data.items() if "check+json" in kind):
            assert translated(message, path.stem, language=language) != message


def test_a_student_can_change_the_language_of_a_handout(clone, monkeypatch):
    command("handout", "../out", "04", "--language", "zh-CN")
    files = files_in()
    assert not [name for name in files if "solutions" in name or name.endswith("05_many_tools.po")]
    assert "](solutions/" not in prose(f"../out/{LESSON}") and "docs/zh-CN/setup.md" in files["README.md"].decode()
    command("handout", "../english", "04")
    work_in(out := Path("../out").resolve(), out, monkeypatch)
    monkeypatch.setattr("agent_course.workspace.lab.serve", lambda root, options: None)
    command("lab", "--language", "en")
    assert prose("notebooks-en/04_custom_tool.ipynb") == prose(f"../english/{LESSON}")


def test_a_handout_in_any_language_is_graded_alike(clone):
    """Exercise 14.2 is answered in words, so any prose beside it could be taken for an answer."""
    for language in EXERCISE:
        command("handout", f"../{language}", "14", "--language", language)
        [path] = Path(f"../{language}/notebooks").glob("*.ipynb")
        notebook = json.loads(path.read_bytes())
        notebook["cells"] += [
            cell for cell in committed("solutions/14").code_cells if '"14.2"' not in str(cell["source"])
        ]
        plant(f"../class/{language}/{path.name}", json.dumps(notebook))
        plant(f"../class/{language}/edition.json", "{}")
    grading.grade("../class", "--lessons", "14", *["--unconfined"] * bool(why_unconfinable()))
    rows = [{**row, "student": "", "notes": ""} for row in grading.rows_of("grades.csv").values()]
    assert rows == [rows[0]] * 3
    assert [rows[0][name] for name in ("exercise 14.1", "exercise 14.2", "held")] == ["passed", "not done", ""]


@pytest.mark.slow
def test_lab_opens_the_edition_with_its_menus_and_remembers_it(course, page):
    with running_lab(course, "--port=0", "--expose-app-in-browser", "--language", "zh-CN") as lab:
        page.goto(lab.link)
        page.locator("#jp-MainMenu").get_by_text("内核").wait_for()
        page.locator(".jp-Cell img").first.wait_for()
        shown = json.dumps([cell.get("outputs") for cell in run_all_cells(page)], ensure_ascii=False)
        assert "练习模型" in shown and "尚未完成" in shown and '"error"' not in shown
    with running_lab(course) as lab:
        assert "notebooks-zh-CN/00_start_here" in lab.link
