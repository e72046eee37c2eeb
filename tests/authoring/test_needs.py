"""Which files a piece of code is taken to need."""

import pytest

from agent_course.authoring.imports import parse
from agent_course.authoring.needs import Reader

STOCK, PRICES = "data/lab/stock.csv", "notebooks/preços (2026).json"


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ('course_path("data/lab/stock.csv")', [STOCK]),
        ('course_path("data") / "lab" / "stock.csv"', ["data/lab/stock.csv"]),
        ('lab = course_path("data/lab")\nread(lab / "stock.csv")', ["data/lab", STOCK]),
        ('pd.read_csv("../data/lab/stock.csv")', [STOCK]),
        ('os.path.join("..", "data", "lab", "stock.csv")', [STOCK]),
        ('json.load(open("preços (2026).json"))', [PRICES]),
        ('Path(__file__).with_name("preços (2026).json").read_text()', [PRICES]),
        ('(Path(__file__).parent / "preços (2026).json").open()', [PRICES]),
        ('open(f"preços ({year}).json")', [PRICES]),
        ('"Prices: " + open("preços (2026).json").read()', [PRICES]),
        ('open("out.txt", "w").write(open("preços (2026).json").read())', [PRICES]),
        ('pd.read_json("preços (2026).json").to_csv("out.txt")', [PRICES]),
        ('Path("out.txt").write_text(open("preços (2026).json").read())', [PRICES]),
        ('course_path("data/lab").glob("*.csv")', [STOCK]),
        ('load_model("replay:data/lab/stock.csv")', [STOCK]),
        ('%%time\nopen("preços (2026).json")', [PRICES]),
        ('%pip list\nopen("preços (2026).json")', [PRICES]),
        ('def broken(:\nwith open("preços (2026).json") as file:', [PRICES]),
        ('NAME = "texts"\nos.listdir(NAME)', ["notebooks/texts"]),
        ('Documents("texts")', ["notebooks/texts"]),
        ('glob.glob("texts/*")', ["notebooks/texts/a.md"]),
        ('{"texts": 1, "data": row["texts"]}; print("texts", f"{a}/{b}", f"{a}", ".", "..", "/", "")', []),
        ('open("out.txt", "w"); run.save("out.txt"); Path("out.txt").write_text("a")', []),
        ('def tool():\n    "out.txt"', []),
        ('open("no such.csv"); "\\0"; "a." + "b" * 5000', []),
    ],
)
def test_a_path_is_a_need_and_a_word_is_not(tmp_path, code, paths):
    for name in (STOCK, PRICES, "data/lab/marks.xlsx", "notebooks/texts/a.md", "notebooks/out.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    needs = Reader(tmp_path, tmp_path / "notebooks").needs(parse(code), "")
    found = {path for need in needs for path in need.files or [need.path]}
    assert sorted(path.relative_to(tmp_path).as_posix() for path in found) == paths
