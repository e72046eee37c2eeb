import json
from typing import Literal

import jsonschema
import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_classic.agents import AgentType, Tool, initialize_agent
from langchain_classic.chains import LLMMathChain
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field, create_model

from agent_course import load_model, practice, trace
from agent_course.models._chunks import as_chunks
from helpers.tools import calculator
from tests.support.outside import outside

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


class Member(BaseModel):
    name: str = Field(description="The person's name")
    joining_year: int
    hobbies: list[str]


@pytest.mark.parametrize("form", [AgentType.ZERO_SHOT_REACT_DESCRIPTION, AgentType.CHAT_ZERO_SHOT_REACT_DESCRIPTION])
def test_both_text_react_forms_chain_steps_and_take_names_one_by_one(form):
    sums = Tool("Do Sums", calculator.invoke, "Works out arithmetic.")
    records = Tool("Records", lambda name: f"{name} plays chess", "A member's data. Input should be the person's name.")
    agent = initialize_agent([records, sums], load_model("practice"), agent=form)
    assert trace(agent, "Add 2 and 3 and then multiply that by 4").answer.endswith("5 * 4 = 20")
    assert [call.result for call in trace(agent, "Get the data of Noor and Íris").tool_calls] == [
        "Noor plays chess",
        "Íris plays chess",
    ]


def test_llm_math_gets_an_expression_never_an_answer():
    chain = LLMMathChain.from_llm(load_model("practice"))
    assert chain.invoke("2^10")["answer"] == "Answer: 1024"
    assert "no calculation" in chain.invoke("the meaning of life")["answer"]


@pytest.mark.parametrize("text", ["Quais os dados de Noor?", "Noor", "What is Noor's record?", "\nText: How is Noor?"])
def test_json_output_parser_gets_the_name(text):
    class Who(BaseModel):
        person: str = Field(description="The person's name")

    parser = JsonOutputParser(pydantic_object=Who)
    prompt = f"Extract the name from this request: {text}\n{parser.get_format_instructions()}"
    assert (load_model("practice") | parser).invoke(prompt) == {"person": "Noor"}


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_structured_output_copies_labelled_values(method):
    model = load_model("practice").with_structured_output(Member, method=method)
    found = model.invoke("Name: Noor\nJoining year: 2021\nHobbies: chess, rowing")
    assert found == Member(name="Noor", joining_year=2021, hobbies=["chess", "rowing"])


def test_structured_output_refuses_to_invent():
    with pytest.raises(Exception, match="joining_year"):
        load_model("practice").with_structured_output(Member).invoke("Name: Noor")


def test_an_agents_structured_answer_comes_from_its_tool():
    @tool
    def record(person: str) -> dict:
        """Get a person's data."""
        return {"name": person, "joining_year": 2019, "hobbies": ["go"]}

    agent = create_agent(load_model("practice"), [record], response_format=ToolStrategy(Member))
    answer = agent.invoke({"messages": "Get the data of Noor"})["structured_response"]
    assert answer == Member(name="Noor", joining_year=2019, hobbies=["go"])


@pytest.mark.parametrize("question", ["What is 17*6?", "Olá!"])
def test_replies_and_chunks_fit_openais_schema(question):
    schema = json.loads(outside("openai/chat-completions.schema.json").read_text("utf-8"))
    reply = practice.complete(
        {"messages": [{"role": "user", "content": question}], "tools": [convert_to_openai_tool(calculator)]}
    )
    jsonschema.validate(reply, {**schema, "$ref": "#/$defs/CreateChatCompletionResponse"})
    chunks = jsonschema.Draft202012Validator({**schema, "$ref": "#/$defs/CreateChatCompletionStreamResponse"})
    assert all(chunks.is_valid(chunk) for chunk in as_chunks(reply, include_usage=True))


def test_a_stream_adds_up_to_the_whole_reply():
    model = load_model("practice")
    pieces = [chunk.content for chunk in model.stream("Olá!")]
    assert len(pieces) > 5
    assert "".join(pieces) == model.invoke("Olá!").content


def shaped(text, **fields):
    return load_model("practice").with_structured_output(create_model("Shape", **fields)).invoke(text).model_dump()


@pytest.mark.parametrize(
    ("text", "kinds", "values"),
    [
        ("level: 2", {"level": Literal[1, 2, 3]}, [2]),
        ("marks: []", {"marks": list[int]}, [[]]),
        ('{"name": "Noor", "note": ""}', {"name": str, "note": str}, ["Noor", ""]),
        ("name: Noor, age: 17", {"name": str, "age": int}, ["Noor", 17]),
        ("price: 1,200.50", {"price": float}, [1200.5]),
        ("active: yes\nhobbies: ['go', 'chess']", {"active": bool, "hobbies": list[str]}, [True, ["go", "chess"]]),
    ],
)
def test_a_labelled_value_is_copied_whole_and_as_its_type(text, kinds, values):
    assert list(shaped(text, **{name: (kind, ...) for name, kind in kinds.items()}).values()) == values


def test_a_list_of_records_is_refused_rather_than_garbled():
    with pytest.raises(Exception, match="I only copy values.*`members`"):
        shaped("members: Noor 17, Íris 18", members=(list[Member], ...))


def test_a_structured_result_is_the_tools_and_not_a_number_from_the_question():
    shape = ToolStrategy(create_model("Reply", result=(float, ...)))
    agent = create_agent(load_model("practice"), [calculator], response_format=shape)
    assert agent.invoke({"messages": "What is 2+3?"})["structured_response"].result == 5


def test_the_chat_react_form_repeats_a_step_whose_input_has_quotes_and_lines():
    shell = Tool("Shell", lambda code: "ran", "Runs Python code.")
    agent = initialize_agent([shell], load_model("practice"), agent=AgentType.CHAT_ZERO_SHOT_REACT_DESCRIPTION)
    run = trace(agent, """Sort ["it's", "a"]. Then sort ["it's", "a"] again.""")
    assert (run.stopped, len(run.tool_calls)) == ("answered", 2)


def test_a_classic_tool_made_from_a_lambda_is_read_by_its_description():
    sums = Tool("Sums", lambda x: calculator.invoke(x), "Works out arithmetic.")
    agent = initialize_agent([sums], load_model("practice"), agent=AgentType.ZERO_SHOT_REACT_DESCRIPTION)
    assert trace(agent, "What is 6 times 7?").answer.endswith("= 42")
