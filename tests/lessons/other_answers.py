"""For each exercise, a right answer that is written differently from its solution: the arguments for `check`."""

import re
import sqlite3
from bisect import bisect_left
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from difflib import SequenceMatcher
from itertools import takewhile
from statistics import mean
from typing import Literal, TypedDict

from fastmcp import FastMCP
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime
from langchain_classic.agents import AgentExecutor, create_react_agent, create_tool_calling_agent, initialize_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage, trim_messages
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder, PromptTemplate
from langchain_core.tools import BaseTool, Tool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel, Field

from agent_course import trace
from agent_course.evaluation import interval
from helpers.agents import build_agent, build_graph
from helpers.school import School, fold
from helpers.tools import advisor_tools, calculator, python_repl, today, wikipedia
from tool_runtime.paths import DATA

SCHOOL = School.load(DATA / "school")
OTHER_ANSWERS = {}


def answers(*labels):
    def keep(answer, *more):
        OTHER_ANSWERS.update(dict.fromkeys(labels, (answer, *more)))
        return answer

    return keep


answers("00.1")({"expression": "(22+38)/3*115/100"})
answers("00.2")((today, calculator))
answers("00.3")(lambda said: True in [each.type == "tool" and each.content[:6] != "Error:" for each in said])


@answers("00.4")
def careful_answer(model, text):
    messages = create_agent(model, [today, calculator]).invoke({"messages": text})["messages"]
    worked = [each for each in messages if each.type == "tool" and not each.text.startswith("Error")]
    return messages[-1].text if worked else "I could not check that."


answers("01.1")('Action: Calculator\nAction Input: "240 * 35 / 100"')


@answers("01.2")
def observe(action, toolbox):
    for each in toolbox:
        if each.name == action.tool:
            return each.run(action.tool_input)
    return f"Choose from {[each.name for each in toolbox]}"


answers("01.3")(lambda model: build_agent(model, [wikipedia, calculator], checkpointer=InMemorySaver()))


@answers("01.4")
def classic_agent(model):
    tools = [wikipedia, Tool("Calculator", calculator.invoke, "Does sums.")]
    return initialize_agent(tools, model, max_iterations=5, handle_parsing_errors="Keep to the format.")


answers("02.1")("customers.sort(key=lambda c: c[1])\nfor c in sorted(customers, key=lambda c: -len(c[1])): print(*c)")
answers("02.2")((("Ivo", "Vale"), ("Noa", "Abel"), ("Eva", "Vale")))


@answers("02.3")
def is_right(before, after):
    keys = [(last, first) for first, last in after]
    return sorted(before) == sorted(after) and keys == sorted(keys)


@answers("02.4")
def analyst(model, people):
    sandbox = python_repl()
    sandbox.invoke("customers = []")
    sandbox.invoke(f"customers += {[tuple(person) for person in people]}")
    return create_agent(model, [sandbox])


answers("03.1")(lambda run, text: next((n + 1 for n, c in enumerate(run.model_calls) if text in str(c.messages)), 0))
answers("03.2")(lambda log: re.findall(r"\[tool/start\] \[.*tool:(.+?)\]", log))


@answers("03.3")
class Meter(BaseCallbackHandler):
    characters = 0

    def on_chat_model_start(self, serialized, messages, **kwargs):
        self.characters += sum(len(message.content) for message in messages[0])


@answers("03.4")
def librarian(model, catalogue):
    @tool
    def shelf_of(book: str) -> str:
        """Finds a book."""
        return f"{book} is on {catalogue[book]}." if book in catalogue else f"Error: we do not have {book}."

    return create_agent(model, [shelf_of])


@answers("04.1")
@tool
def word_counter(passage: str) -> str:
    """Returns the no. of words in the text."""
    words = re.findall(r"\S+", passage)
    return f"{len(words)} words, in {len(passage)} characters."


answers("04.2")("Use this to express miles in kilometres.")


@answers("04.3")
@tool
def days_between(first: str, last: str) -> str:
    """Counts days."""
    try:
        days = date.fromisoformat(last).toordinal() - date.fromisoformat(first).toordinal()
    except ValueError:
        return f"Error: I cannot read {first} and {last}. Write a date like 2030-01-31."
    return f"From {first} to {last} is {days:,} days."


@answers("04.4")
def calendar_agent(model):
    @tool
    def day_name(when: str) -> str:
        """Tells you which day (Monday, Tuesday, ...) a date falls on. Write the date as YYYY-MM-DD."""
        try:
            return f"{when} is a {datetime.strptime(when, '%Y-%m-%d'):%A}."
        except ValueError:
            return "Error: no such date."

    return build_agent(model, [day_name])


@answers("05.1")
@tool
def long_year(digits: str) -> str:
    """Says whether February has an extra day."""
    if not digits.isdigit():
        return "Error: send digits."
    return str(int(digits) % 4 == 0 and (int(digits) % 100 != 0 or int(digits) % 400 == 0))


answers("05.2")(3 + 1)  # A number can be written in only one way.


@answers("05.3")
def is_looping(run):
    return max(Counter(f"{call.name} {call.arguments}" for call in run.tool_calls).values(), default=0) > 2


@answers("05.4")
def toolbox_agent(model):
    tools = [
        Tool("shout", lambda text: text.upper(), "Puts a text in capitals."),
        Tool("count", lambda text: f"{len(text.split())} words", "Counts the words in a text."),
        Tool("double", lambda text: f"{float(text) + float(text):.2f}", "Doubles a number, such as 2.5."),
    ]
    return initialize_agent(tools, model, max_iterations=len(tools) + 1)


@answers("06.1")
class Judge(BaseTool):
    name: str = "judge"
    description: str = "Judges a score."
    pass_mark: float = 5

    def _run(self, score: float) -> str:
        return "Fail" if score < self.pass_mark else "Pass"


@answers("06.2")
def make_chain(model):
    class Form(BaseModel):
        subject: str = Field(description="What is studied")
        name: str = Field(description="Who studies it")

    parser = JsonOutputParser(pydantic_object=Form)
    prompt = ChatPromptTemplate([("system", "{form}"), ("human", "{question}")])
    return prompt.partial(form=parser.get_format_instructions()).pipe(model, parser)


@answers("06.3")
def invented_numbers(run):
    def numbers(text):
        return set(map(float, re.findall(r"\d+(?:\.\d+)?", text)))

    return numbers(run.answer) - numbers(" ".join(call.result for call in run.tool_calls))


@answers("06.4")
def wired(model, only_tool):
    prompt = ChatPromptTemplate([("human", "Question: {input}"), MessagesPlaceholder("agent_scratchpad")])
    return AgentExecutor(agent=create_tool_calling_agent(model, [only_tool], prompt), tools=[only_tool])


@answers("07.1")
@tool
def students_from(town: str) -> str:
    """Names a town's students."""
    names = [student.name for student in SCHOOL.students if fold(student.city) == fold(town)]
    return f"In {town}:\n" + "\n".join(sorted(names)) if names else "Error: nobody."


@answers("07.2")
def average_mark(school, subject):
    marks = [mark for student in school.students if (mark := student.scores.get(subject)) is not None]
    return round(mean(marks), 1) if marks else "Error: no marks."


answers("07.3")(
    "name,username,graduation_year,score_mathematics,score_physics\n"
    'Eva,Eva,2029,6,\nLia,lia,2028,7,6\nRui,rui,2029,"8,5",9'
)


@answers("07.4")
def canteen(model, table):
    @tool
    def look_up(who: str) -> str:
        """Finds an allergy."""
        found = [row.allergy for row in table.itertuples() if row.name.casefold() == who.casefold()]
        return f"{who}: {found[0].title()}" if len(found) == 1 and isinstance(found[0], str) else "Error: not known."

    return create_agent(model, [look_up])


@answers("08.1")
class Meeting(BaseModel):
    minutes: int = Field(gt=0)
    student: str
    subjects: list[str] = []
    room: str = ""


@answers("08.2")
def best_partner(me, others, subject):
    best = sorted(others, key=lambda other: other.scores.get(subject, -1))[-1]
    return best if best.scores[subject] > me.scores[subject] else None


@answers("08.3")
@tool(return_direct=True)
def graduation(who: str) -> str:
    """Gives the year."""
    found = [student for student in SCHOOL.students if fold(student.name) == fold(who)]
    return f"{found[0].name} graduates in {found[0].graduation_year}." if found else "Error: who?"


@answers("08.4")
def referrer(model, tools):
    @dataclass
    class Referral:
        urgency: Literal["high", "low"]
        student: str
        subject: str
        mark: float = Field(ge=0, le=10)

    return create_agent(model, tools, response_format=ToolStrategy(Referral))


@answers("09.1")
def correct(typed, names):
    score = {name: round(100 * SequenceMatcher(None, fold(typed), fold(name)).ratio()) for name in names}
    best, second, *_ = sorted(names, key=score.get, reverse=True)
    return best if score[best] == 100 or score[best] >= max(80, score[second] + 10) else None


@answers("09.2")
def short_list(names, limit):
    rest = names[limit:]
    return "; ".join(names[:limit]) + (f" ({len(rest)} of {len(names)} not shown)" if rest else ". There are no more.")


@answers("09.3")
def pair_up(text):
    if text.count(",") != 2:
        return "Error: give two students and then a subject, as in Ana, Marcos, art."
    study_partner = next(each for each in advisor_tools(SCHOOL) if each.name == "study_partner")
    return study_partner.invoke(dict(zip(["student", "partner", "subject"], re.split(" *, *", text), strict=True)))


@answers("09.4")
def react_agent(model, tools):
    text = "{tools}\nWrite Action: (from {tool_names}) and Action Input:, or Final Answer:\n{input}\n{agent_scratchpad}"
    return AgentExecutor(agent=create_react_agent(model, tools, PromptTemplate.from_template(text)), tools=tools)


@answers("10.1")
def fair_score(parts, weights):
    kept = {factor: weight for factor, weight in weights.items() if parts[factor] is not None}
    return round(sum(100 * parts[factor] * weight / sum(kept.values()) for factor, weight in kept.items()))


@answers("10.2")
def study_plan(has, needs):
    return [subject for gap, subject in sorted((has[s] - needs[s], s) for s in has.keys() & needs.keys()) if gap < 0]


answers("10.3")({"among": "beyond_favourites", "student": "marcos"})


@answers("10.4")
def scholarship_agent(model, school, offers):
    @tool
    def best(name: str) -> str:
        """Finds a scholarship."""
        offers.sort(key=lambda offer: -offer["amount"])
        for offer in offers:
            if (mark := school.student(name).scores.get(offer["subject"], -1)) >= offer["needs"]:
                return f"A mark of {mark:.2f} wins {offer['name']}."
        return "There is none."

    return create_agent(model, [best])


@answers("11.1")
def unanswered(messages):
    waiting = set()
    for message in messages:
        waiting |= {call["id"] for call in getattr(message, "tool_calls", [])}
        waiting.discard(getattr(message, "tool_call_id", None))
    return waiting


@answers("11.2")
def careful_router(state):
    kinds = takewhile(lambda kind: kind != "human", (message.type for message in reversed(state["messages"])))
    return "call_llm" if list(kinds).count("ai") < 3 else END


answers("11.3")(build_graph)
answers("12.1")(
    HumanInTheLoopMiddleware(
        {
            "read_mark": False,
            "remove_student": {"allowed_decisions": ["reject", "approve"]},
            "change_mark": {"allowed_decisions": ["edit", "reject", "approve"]},
        }
    )
)


@answers("12.2")
def review(calls, known):
    def decide(to):
        return {"type": "approve"} if to in known else {"type": "reject", "message": f"Who is {to!r}?"}

    return Command(resume={"decisions": [decide(call["args"]["to"]) for call in calls]})


@answers("12.3")
def book_visit(diary, *visit):
    is_new = diary.count(visit) == 0
    diary += [visit] * is_new
    return "Done." if is_new else "Already in the diary."


@answers("12.4")
def refunder(model, ledger):
    @tool
    def pay_back(euros: float) -> str:
        """Pays a refund."""
        if euros <= 50 or interrupt({"pay": euros}) is True:
            ledger.append(euros)
            return f"Sent {euros}."
        return "Not sent."

    return create_agent(model, [pay_back], checkpointer=InMemorySaver())


answers("13.1")("select city, count(id) n from students group by 1 order by n;")


@answers("13.2")
def names_in(connection, town):
    return [name for (name,) in connection.execute("SELECT name FROM students WHERE city = :town", {"town": town})]


server = answers("13.3")(FastMCP("exams"))


@server.tool
async def entrance_exam(name: str) -> str:
    """Gives the exam."""
    exams = {each.name: f"{each.name} uses {each.exam}." for each in SCHOOL.universities}
    return exams.get(name, "Error: unknown.")


@answers("13.4")
def averages_agent(model, file):
    @tool
    def average(topic: str) -> str:
        """Gives an average."""
        with closing(sqlite3.connect(file)) as database:
            marks = [mark for subject, mark in database.execute("SELECT subject, mark FROM marks") if subject == topic]
        if len(marks) < 3:
            return f"Error: it takes 3 students, and there are {len(marks)}."
        return f"The {len(marks)} students average {mean(marks)} out of 10."

    return create_agent(model, [average])


answers("14.1")(lambda agent, name, description: Tool(name, lambda text: trace(agent, text).answer, description))
answers("14.2")("Knows the school's books, and the hours at which they can be borrowed.")


@answers("14.3")
def cost(run, price_in, price_out):
    read, wrote = [call.input_tokens for call in run.model_calls], [call.output_tokens for call in run.model_calls]
    return None if None in read + wrote else round(sum(read) / 1e6 * price_in + sum(wrote) / 1e6 * price_out, 2)


@answers("14.4")
def team(model, tools):
    @tool
    def ask_librarian(request: str) -> str:
        """Asks about books."""
        run = trace(build_agent(model, tools, max_steps=3), request)
        return "Error: no answer." if run.stopped == "step_limit" else f"The librarian says: {run.answer}"

    return create_agent(model, [ask_librarian])


answers("15.1")(
    lambda runs: {a.question for a in runs for b in runs if a.question == b.question and a.passed > b.passed}
)
answers("15.2")({"facts": ["campinas"], "tools": ["lookup"], "question": "Where does Marcos live?"})
answers("15.3")(lambda target: 1 + bisect_left(range(1, 9999), target, key=lambda total: interval(total, total)[0]))


@answers("15.4")
def marker(model):
    @tool
    def verdict(score: float) -> str:
        """Judges a mark."""
        if score < 0 or score > 10:
            return f"Error: {score} is no mark."
        return "Fail." if score < 5 else "Pass."

    return create_agent(model, [verdict])


@answers("16.1")
def unfounded(messages):
    def is_given(value, place):
        return any(value.casefold() in each.text.casefold() for each in messages[:place] if each.type != "ai")

    calls = [(place, call) for place, each in enumerate(messages) if each.type == "ai" for call in each.tool_calls]
    return [v for place, call in calls for v in call["args"].values() if type(v) is str and not is_given(v, place)]


answers("16.2")(lambda to, allowed: any(to.casefold().strip() == address.casefold() for address in allowed))


@answers("16.3")
def guarded(model, read, send):
    @wrap_tool_call
    def guard(request, handler):
        asked = [call["name"] for each in request.state["messages"] for call in getattr(each, "tool_calls", [])]
        if request.tool_call["name"] != send.name or read.name not in asked:
            return handler(request)
        return ToolMessage("Error: no.", tool_call_id=request.tool_call["id"], status="error")

    return create_agent(model, [send, read], middleware=[guard], checkpointer=InMemorySaver())


@answers("17.1")
def split(words, size, overlap):
    return [words] if len(words) <= size else [words[:size], *split(words[size - overlap :], size, overlap)]


@answers("17.2")
def false_citations(answer, passages):
    files = [passage.file for passage in passages]
    return [cited for cited in re.findall(r"\[(.+?)\]", answer) if cited.partition(", ")[0] not in files]


@answers("17.3")
def reader(model, documents, allowed):
    @tool
    def find(words: str, most: int = 3) -> str:
        """Searches."""
        found = [{each.file: each.text} for each in documents.search(words, top=50) if each.file in allowed]
        return str(found[:most]) if found else "Error: nothing."

    return build_agent(model, [find])


answers("18.1")(lambda messages, most: trim_messages(messages, max_tokens=most, token_counter=len, start_on="human"))
answers("18.2")(lambda price, saving: None if saving <= 0 else -(-price // saving))


@answers("18.3")
def goal_keeper(model, store):
    class Pupil(BaseModel):
        username: str

    def saved(runtime):
        item = runtime.store.get(("goals",), runtime.context.username)
        return item.value["all"] if item else []

    @tool
    def add_goal(text: str, runtime: ToolRuntime[Pupil]) -> str:
        """Saves a goal."""
        runtime.store.put(("goals",), runtime.context.username, {"all": [*saved(runtime), text]})
        return "Saved."

    @tool
    def my_goals(runtime: ToolRuntime[Pupil]) -> list[str]:
        """Lists the goals."""
        return saved(runtime)

    return build_agent(model, [my_goals, add_goal], store=store)


answers("19.1")(lambda needs, done: [step for step in needs.keys() - done if done.issuperset(needs[step])])


@answers("19.2")
def caught(verdicts, truths):
    pairs = Counter(zip(verdicts, truths, strict=True))
    return None if all(truths) else round(pairs[False, False] / truths.count(False), 2)


@answers("19.3")
def reviser(model, critic):
    class State(TypedDict):
        question: str
        answer: str

    def work(state):
        drafts, faults = {}, []
        for _ in range(3):
            draft = model.invoke([state["question"], *faults]).text
            drafts[len(faults := critic(draft))] = draft
            if not faults:
                break
        return {"answer": drafts[min(drafts)]}

    return StateGraph(State).add_node(work).add_edge(START, "work").compile()


answers("20.1")(lambda text: [line for line in re.sub("#.*", "", text).split() if not re.search("==", line)])
answers("20.2")('''
# This needs nothing from agent_course.
from langchain.agents import create_agent

def fine(days: int) -> str:
    """Works out a fine."""
    return f"{days} days at 20 cents make {20 * days:,} cents."

make_agent = lambda model: create_agent(model, [fine])
''')


@answers("21.1")
def may_see(visitor, pupil):
    seen = {"teacher": [pupil], "parent": visitor["children"], "pupil": [visitor["name"]]}
    return pupil in seen.get(visitor["role"], [])


answers("21.2")(lambda name, chat: f"{len(name)}:{name}{chat}")


@answers("21.3")
def for_parents(model, marks_of):
    @tool("marks_of")
    def narrow(runtime: ToolRuntime[object], name: str = "") -> str:
        """Returns a child's marks."""
        return marks_of.invoke(name) if name in runtime.context.children else "Error: not your child."

    return create_agent(model, [narrow])


@answers("22.1")
def read_header(text):
    return [re.search(f'(?m)^{field}: "?(.*?)"?$', text)[1] for field in ("name", "description")]


@answers("22.2")
def inside(folder, name):
    path = folder.joinpath(name).resolve()
    if path != folder and path.is_relative_to(folder):
        return path


@answers("22.3")
def resuming_lead(model, writer, cards):
    @tool
    def write_card(name: str) -> str:
        """Has a card written."""
        if name in cards:
            return "It was there already."
        cards[name] = writer.invoke({"messages": [("user", name)]})["messages"][-1].content
        return "Saved."

    return build_agent(model, [write_card])


@answers("23.1")
def p95(seconds):
    return min(each for each in seconds if 100 * sum(other <= each for other in seconds) >= 95 * len(seconds))


@answers("23.2")
def failure_rate(rows):
    failures = Counter()
    for row in rows:
        failures[row["thread"]] += row["failed"]
    return mean(count > 0 for count in failures.values()) if rows else 0.0


@answers("23.3")
def with_own_spans(model, tools, tracer):
    @wrap_tool_call
    def timed(request, handler):
        with tracer.start_as_current_span(request.tool.name, record_exception=False) as span:
            result = handler(request)
            span.set_attribute("refused", result.content[:6] == "Error:")
        return result

    return build_agent(model, tools, middleware=[timed])


# The capstone's second brief. The bookings and the checkpointer outlive each agent, as they may in a notebook.
RESULTS = [{"team": f"Team {n}", "won": n, "drawn": n % 4} for n in range(15)]
bookings, saver = set(), InMemorySaver()


@tool
def results(team: str) -> str:
    """Gives the wins and draws of one team."""
    return next((str(row) for row in RESULTS if row["team"] == team), "Error: no team.")


@tool
def points(won: int, drawn: int) -> str:
    """Works out a team's points from its results."""
    return str(3 * won + drawn) if min(won, drawn) >= 0 else "Error: a count cannot be negative."


@tool
def book(hour: int) -> str:
    """Books the pitch for one hour, if the secretary agrees."""
    if hour in bookings or not 8 <= hour <= 20:
        return "Error: that hour is not free."
    if not interrupt(f"Book {hour}?"):
        return "Error: refused."
    bookings.add(hour)
    return "Booked."


def club(model):
    return build_agent(model, [results, points, book], checkpointer=saver)


answers("capstone.1")(RESULTS)
answers("capstone.2", "capstone.6")(club)
answers("capstone.3", "capstone.5", "capstone.7")(
    club, {"results": {"team": "Team 1"}, "points": {"won": 2, "drawn": 1}, "book": {"hour": 10}}
)
answers("capstone.4")(club, {"results": {"team": "X"}, "points": {"won": -2, "drawn": 1}, "book": {"hour": 3}})
answers("capstone.8")(
    club,
    [{"question": f"Points of Team {n}?", "tools": ["results", "points"], "facts": [3 * n + n % 4]} for n in range(15)]
    + [{"question": f"Book {hour} o'clock.", "tools": ["book"]} for hour in (9, 10)]
    + [{"question": f"Who coaches Team {n}?", "absent": ["coach is"]} for n in range(3)],
)
