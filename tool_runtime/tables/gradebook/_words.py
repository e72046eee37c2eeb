"""The words of grade books, in English, Portuguese and Chinese, without case or accents."""

import re

from tool_runtime.folding import plain
from tool_runtime.tables.headers import JOINING


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Subjects that keep their own name as their key. Those with an English key are in headers.py.
MORE_SUBJECTS = _set("""
    drama theatre theater teatro dance danca religious_studies religious_education religion religiao
    ensino_religioso re rs pe pshe latin latim greek grego hebrew hindi libras statistics estatistica algebra
    geometry geometria calculus trigonometry reading leitura grammar gramatica spelling social_studies
    estudos_sociais civics citizenship cidadania politics government psychology psicologia business
    business_studies accounting contabilidade law direito design design_technology technology tecnologia
    engineering robotics robotica programming programacao astronomy astronomia geology geologia ecology health
    ethics etica media_studies photography fotografia sport sports esportes english_literature language_arts
    world_history art_history further_maths earth_science environmental_science
    政治 道德与法治 公民 社会 社會 自然 劳动 书法 書法 戏剧
    戲劇 技术 生活科技
""")

MARK = _set("""
    score scores mark marks grade grades result results points percent percentage pct nota notas pontuacao
    pontos resultado conceito mencao classificacao attainment real obtained earned achieved obtida
""")
TOTAL = _set("""
    total totals totais average averages avg mean overall media medias geral global anual annual yearly gpa
    cumulative acumulado sum soma
""")
FILLER = JOINING | _set("manual posting muted")
WHO = ("name", "surname", "username")  # The fields that say whose a row is.

# A column with one of these words is never a mark, whatever else it says.
NEVER = _set("""
    absence absences absent abs missed attendance attended present late lates lateness tardy tardies falta
    faltas faltou ausencia ausencias frequencia freq presenca presencas atraso atrasos age ages idade id ids ra
    matricula cpf
""")
# These say something about a subject, and are not its mark.
ABOUT = _set("""
    target targets predicted expected goal meta effort behaviour behavior conduct comportamento rank ranking
    position posicao percentile teacher professor professora prof comment comments obs weight peso credit
    credits creditos hours horas aulas lessons days dias set level nivel resit retake recuperacao rec change
    difference max min maximum minimum
""")
# A header that we do not know is not taken for a subject if it has one of these.
NO_SUBJECT = _set("""
    class classes classe turma form group grupo section serie year years ano room sala house seat desk locker
    bus route floor number num numero nr n roll chamada code codigo index row line ordem count qtd phone
    telefone zip cep birth born nascimento dob sex sexo gender genero sibling siblings irmaos children height
    altura size income renda fee fees fiscal distance status situacao shift turno period team detention
    detentions merit merits demerits suspensions warnings ocorrencias homework hw quiz test exam assignment
    coursework participation prova trabalho tarefa atividade avaliacao teste exame satisfaction rating fav
    favourite favorite email homeroom band stream
""")

# What a column of a long table holds, by its whole header.
ROLES = {
    "subject": _set("""
        subject subjects subject_name course course_name course_title module discipline disciplina disciplinas
        nome_disciplina materia materias componente componente_curricular curso
    """),
    "term": _set("""
        term terms term_name semester trimester quarter period marking_period grading_period reporting_period
        bimestre bim trimestre semestre periodo periodo_letivo etapa unidade week month mes season
    """),
    "year": _set("year school_year academic_year ano ano_letivo ano_lectivo ano_escolar"),
    "date": _set("date data assessment_date exam_date test_date data_avaliacao data_prova"),
    "out_of": _set("""
        out max_mark max_marks max_score max_points maximum maximum_mark max points_possible possible
        nota_maxima valor_maximo full_marks
    """),
}

# A student's year at school, which is no calendar year.
YEAR_GROUP = _set("serie ano_serie year_group grade_level form")

# Rows that are no student's.
SUMMARY = TOTAL | _set("""
    subtotal median mediana mode moda maximum minimum maximo minimo maxima minima highest lowest maior menor
    stdev std sd deviation desvio variance count contagem range rate pass passes passing passed fail failing failed
    aprovados reprovados aprovacao top target meta weight weighting peso
""")
SUMMARY_DETAIL = _set("""
    class turma school escola grand group grupo year ano section standard dev padrao students alunos pupils
    subject term national nacional state number numero below above abaixo acima taxa
""")
HEADING = _set("class turma section grade year form group grupo serie ano sala room period turno boys girls")
FOOTER = _set("""
    generated printed exported downloaded signed signature assinatura gerado emitido impresso exportado page
    pagina legend legenda key source fonte note notes obs observacoes observacao confidential confidencial end
    fim report relatorio teacher professor professora date data
""")
EXCUSED = _set("""
    abs absent ausente faltou falta excused ex exempt exempted dispensado dispensada isento isenta incomplete 缺考
    缺 免修 免考 transferred transferido transferida #n/a
""")

_CHINESE = {
    "mark": "成绩 成績 分数 分數 得分",
    "total": "总分 總分 总计 總計 合计 合計 总评 總評 总成绩 總成績 小计 小計",
    "average": "平均分 平均 均分 頂標 高標 前標 均標 後標 低標 底標",
    "rate": "及格率 合格率 不及格率 优秀率 優秀率",
    "pass": "及格 不及格",
    "maximum": "最高分 最高",
    "minimum": "最低分 最低",
    "deviation": "标准差 標準差",
    "count": "人数 人數",
    "out of": "满分 滿分",
    "absences": "缺勤 缺席 缺课 缺課 旷课 曠課 请假 請假 出勤 出席 迟到 遲到 考勤",
    "age": "年龄 年齡",
    "number": "座号 座號 序号 序號 编号 編號 考号 电话 電話",
    "rank": "排名 名次 校次 班次",
    "credits": "学分 學分",
    "teacher": "老师 老師 教师 教師 班主任 导师 導師",
    "notes": "备注 備註 制表 製表 打印",
    "class": "班级 班級 全班 班",
    "year": "年级 年級",
    "sex": "性别 性別",
    "subject": "各科 科目 学科 學科 课程名称 課程名稱 课程 課程",
    "school year": "学年度 學年度 学年 學年",
    "semester 1": "上学期 上學期",
    "semester 2": "下学期 下學期",
    "semester": "学期 學期",
    "test": "月考 段考",
    "midterm": "期中考试 期中考 期中",
    "final": "期末考试 期末考 期末",
    "spring": "春季",
    "autumn": "秋季",
    "date": "日期",
    **{str(n): f"第{digit}次 第{digit} 第{n}次 第{n}" for n, digit in enumerate("一二三四五六七八九", start=1)},
}
_ENGLISH = {word: f" {english} " for english, chinese in _CHINESE.items() for word in chinese.split()}
_ANY_CHINESE = re.compile("|".join(sorted(_ENGLISH, key=len, reverse=True)))
_ORDINAL_SIGN, _ORDINAL_ENDING = re.compile("[ºª°]"), re.compile(r"(\d)(?:st|nd|rd|th|o)(?![a-z])")


def spaced(text: str) -> str:
    """Plain text in which a Chinese header's words are apart and in English, and "1º" and "1st" are 1."""
    text = plain(_ORDINAL_SIGN.sub(" ", text))
    if not text.isascii():
        text = _ANY_CHINESE.sub(lambda found: _ENGLISH[found[0]], text)
    return _ORDINAL_ENDING.sub(lambda found: f"{found[1]} ", text)


def tokens(text: str) -> list[str]:
    """The words and numbers of a text that is already spaced."""
    return re.findall(r"\d+|[^\W\d_]+", text)
