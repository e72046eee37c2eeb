"""What a column's header means, in English, Portuguese or Chinese."""

import re

from tool_runtime.folding import words

# Each line is a key, then other ways to write it. Small words (de, of, ...), case and accents are left out.
_LANGUAGES = """english ingles lingua_inglesa english_language 英语 英語 英文
portuguese portugues lingua_portuguesa portuguese_language
spanish espanhol espanol lingua_espanhola
french frances
german alemao
italian italiano
dutch holandes
chinese chines mandarin mandarim 语文 語文 国文 國文 国语 國語 中文
japanese japones 日语 日語 日文
korean coreano
russian russo
arabic arabe"""
_SUBJECTS = """mathematics maths math matematica matematicas 数学 數學
biology biologia 生物
physics fisica 物理
chemistry quimica 化学 化學
science sciences ciencias 科学 科學
computing computacao informatica computer_science ciencia_computacao ict 信息技术 计算机 資訊 電腦
philosophy filosofia 哲学 哲學
history historia 历史 歷史
geography geografia 地理
sociology sociologia
economics economia
literature literatura
writing redacao essay 作文
arts art arte artes 美术 美術
music musica 音乐 音樂
physical_education educacao_fisica ed_fisica 体育 體育
projects projetos projectos
social_activities atividades_sociais actividades_sociais
publications publicacoes"""
# Where a table has two headers of one line, the earlier one is used. Words such as "favourite" are written as fav.
_FIELDS = {
    "students": """name full_name nome_completo student_name nome_aluno nome_estudante nome 姓名 学生姓名 學生姓名 \
first_name primeiro_nome student aluno aluna aluno_a estudante pupil pupil_name nome_aluno_a \
forename given_name 名 名字 学生 學生
surname last_name family_name sobrenome 姓 姓氏
username user_name usuario nome_usuario login user matricula student_id ra id 学号 學號 \
student_number pupil_id id_number id_aluno n_matricula numero_matricula numero_identificacao sis_user_id
graduation_year year_graduation grad_year ano_formatura ano_conclusao formatura graduation class_year 毕业年份 畢業年份
city home_city cidade cidade_natal cidade_origem hometown home_town municipio 城市
favourite_areas fav_areas fav_area areas area interests interesses
favourite_countries fav_countries fav_country fav_paises fav_pais
favourite_universities fav_universities fav_university fav_universidades fav_universidade fav_faculdades""",
    "universities": """name university_name nome_universidade nome_faculdade nome_instituicao nome university \
universidade faculdade institution instituicao
aliases alias other_names abbreviation acronym sigla siglas apelidos outros_nomes
country pais
city cidade
language teaching_language language_instruction idioma lingua
criteria selection_criteria admission_criteria entry_requirements criterios_selecao criterios
exam entrance_exam entry_exam vestibular exame exame_admissao prova
courses leading_courses top_courses featured_courses cursos_destaque principais_cursos cursos
desired_profile profile perfil_desejado perfil
ranking rank posicao posicao_ranking classificacao""",
    "contacts": """name full_name contact_name nome_contato nome contact contato
university university_name universidade nome_universidade faculdade nome_faculdade institution instituicao
department departamento setor office
email e_mail email_address e_mail_address""",
}
_SMALL = {"de", "da", "do", "das", "dos", "em", "no", "na", "of", "in", "the", "lista", "list"}
JOINING = frozenset({"de", "da", "do", "das", "dos", "em", "no", "na", "of", "in", "the", "for", "e", "and"})
_FAVOURITE = re.compile(r"favou?rit[eoa]s?|prefer+(ed|id[oa]s?|encias?)|interesse|interest")
_MARK = "(?:scores?|notas?|marks?|grades?|media|pontuacao)"
_LEVEL = "(?:level|nivel|proe?ficiencia|proficiency|fluencia)"
_NOT_A_SUBJECT = re.compile(
    r"(total|final|average|mean|overall|media|geral|global|fiscal|date|data|year|ano|fee|id|comments?|obs|\d+)(_.*)?"
)


def _spellings(lines: str) -> dict[str, str]:
    return {spelling: line.split()[0] for line in lines.splitlines() for spelling in line.split()}


LANGUAGES = _spellings(_LANGUAGES)
SUBJECTS = _spellings(_SUBJECTS) | LANGUAGES
FIELDS = {table: _spellings(lines) for table, lines in _FIELDS.items()}


def header_key(header: str) -> str:
    """A header in one spelling: "Países preferidos" becomes "fav_paises", and "MathsScore (0-10)" "maths_score"."""
    header = re.sub(r"\(\s*0\s*(-|–|a|to)\s*10\s*\)", "", header)
    header = re.sub(r"(?i)\b(student|pupil) *(no\b\.?|#)", "student number", header)
    parts = [word for word in words(header) if word not in _SMALL]
    if len(parts) == 1 and parts[0] not in SUBJECTS and re.fullmatch(r"\s*[A-Z]?[a-z]+([A-Z][a-z]+)+\s*", header):
        return header_key(re.sub("([A-Z])", r" \1", header))
    rest = [word for word in parts if not _FAVOURITE.fullmatch(word)]
    return "_".join(["fav", *rest] if len(rest) < len(parts) else parts)


def subject_key(text: str) -> str:
    """The key of a subject or language: "Matemática" is "mathematics". An unknown one keeps its own folded name."""
    return SUBJECTS.get(header_key(text)) or SUBJECTS.get("".join(words(text))) or "_".join(words(text))


def gist(key: str) -> str:
    """A subject's key without its small words, which a header's key lacks and a cell's keeps."""
    return "_".join(word for word in key.split("_") if word not in JOINING) or key


def meaning(header: str, table: str) -> tuple[str, str] | None:
    """The record's field and, for a mark, its subject: ("city", "") or ("scores", "physics"). None if unknown."""
    key = header_key(header)
    if key in FIELDS[table]:
        return FIELDS[table][key], ""
    # Any subject may follow a clear prefix. Looser forms, such as "Maths" or "Maths grade", need a known subject.
    forms: dict[str, list[tuple[str, str, dict[str, str] | None]]] = {
        "students": [
            ("languages", "(?:proe?ficiencia|proficiency)_(.+)", None),
            ("languages", f"(?:{_LEVEL}_)+(.+)|(.+?)(?:_{_LEVEL})+", LANGUAGES),
            ("scores", f"(?:{_MARK}_(?:final_)?)?(.+?)(?:_{_MARK})?", SUBJECTS),
            ("scores", "(?:score|nota)_(.+)", None),
        ],
        "universities": [("entry_marks", "(?:entry_marks?|entry|nota_corte|nota_minima|corte|cutoff)_(.+)", None)],
    }
    for field, pattern, known in forms.get(table, []):
        if match := re.fullmatch(pattern, key):
            subject = match[match.lastindex or 1]
            if subject in known if known else not _NOT_A_SUBJECT.fullmatch(subject):
                return field, SUBJECTS.get(subject, subject)
    return None


def recognised(row: list[str]) -> int:
    """How many of a row's cells are headers that we know. A row with no name column scores 0."""
    meanings = [[meaning(cell, table) for cell in row[:100] if 0 < len(cell) < 100] for table in FIELDS]
    return max((len(set(found) - {None}) for found in meanings if ("name", "") in found), default=0)
