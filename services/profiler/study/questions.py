"""What participants are told and asked. The questions keep the meaning and scales of the paper's."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, StringConstraints

from ...common.factors import FACTORS, MEANINGS, TITLES, Factors
from ...common.schemas import Input, Output, Storable

INFORMATION = (
    "This study asks whether a few pictures can tell what kind of traveller you are. It takes about ten "
    "minutes: you choose three to seven pictures, rank them, see the profile that they give, and answer "
    "twelve questions. Your pictures are scored and then discarded; they are never saved or shown to anyone. "
    "We keep their scores, your answers, and how long each part took. Taking part is voluntary. You may "
    "withdraw at any time, which deletes all of it."
)
PROMPTS = {
    "pictures": "Imagine your next holiday. Choose three to seven pictures for it, yours or from the web.",
    "ranking": "Put the pictures in order, with the one that matters most to you first.",
    "answers": "This is the profile that your pictures give. Please tell us what you make of it.",
}
AGREEMENT = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")


def _factor_names(names: list[str]) -> list[str]:
    if not set(names) <= set(FACTORS):
        raise ValueError(f"each must be one of {', '.join(FACTORS)}")
    return [name for name in FACTORS if name in names]


Agreement = Annotated[int, Field(ge=0, le=4, strict=True)]
Unsaid = Literal["prefer not to say"]


class Answers(Input):
    """Q01-Q05 go from 0, strongly disagree, to 4, strongly agree."""

    q01: Agreement = Field(title="Finding three to seven pictures was easy.")
    q02: Agreement = Field(title="Most of my pictures came from the internet.")
    q03: Agreement = Field(title="Most of my pictures were my own.")
    q04: Agreement = Field(title="The descriptions of the seven factors were clear to me.")
    q05: Agreement = Field(title="This profile fits my preferences.")
    q06: Annotated[list[str], Field(max_length=100), AfterValidator(_factor_names)] = Field(
        [], title="Which factors, if any, fit you badly?"
    )
    q07: Factors | None = Field(None, title="Move any sliders until the profile fits you.")
    q08: Literal["under 18", "18 to 24", "25 to 34", "35 to 44", "45 to 55", "over 55", Unsaid] = Field(
        title="How old are you?"
    )
    q09: Literal["woman", "man", "another gender", Unsaid] = Field(title="Which gender describes you?")
    q10: Literal[
        "less than high school", "high school", "bachelor", "master", "doctorate", "other", Unsaid
    ] = Field(title="What is the highest level of education that you have completed?")
    q11: Literal["less than once", "1 to 2", "2 to 3", "3 to 4", "4 to 5", "more than 5", Unsaid] = Field(
        title="How many times a year do you travel for pleasure?"
    )
    q12: Annotated[Storable, StringConstraints(max_length=5000)] = Field(
        "", title="Is there anything you would like to tell us or suggest?"
    )


Kind = Literal["agreement", "checkboxes", "sliders", "choice", "text"]
_KINDS: dict[str, Kind] = {"q06": "checkboxes", "q07": "sliders", "q12": "text"}


class AnswerChoice(Output):
    value: int | str
    label: str
    description: str = ""


class Question(Output):
    id: str
    text: str
    kind: Kind
    required: bool
    choices: list[AnswerChoice]


def _choices(kind: Kind, annotation: Any) -> list[AnswerChoice]:
    if kind == "agreement":
        return [AnswerChoice(value=level, label=label) for level, label in enumerate(AGREEMENT)]
    if kind in ("checkboxes", "sliders"):
        return [AnswerChoice(value=name, label=TITLES[name], description=MEANINGS[name]) for name in FACTORS]
    return [AnswerChoice(value=value, label=value.capitalize()) for value in get_args(annotation)]


QUESTIONS = [
    Question(
        id=name,
        text=field.title,
        kind=(kind := _KINDS.get(name, "agreement" if field.annotation is int else "choice")),
        required=field.is_required(),
        choices=_choices(kind, field.annotation),
    )
    for name, field in Answers.model_fields.items()
]
