"""The results as Markdown, beside the figures that Peng et al. (2018) report."""

from collections.abc import Mapping
from typing import Any

from ..evaluation.markdown import page, table
from ..evaluation.stories import Measures

_PERPLEXITY_ROWS = {
    "uncontrolled": "Uncontrolled model",
    "right_control": "Right control",
    "wrong_control": "Wrong control",
    "no_control": "Controlled model, given no control",
}
_PAPER_PERPLEXITY = {"uncontrolled": 24.63, "right_control": 18.36}
# Mean ratings from 1 to 5, and the share of wins.
_PAPER_ENDING_RATINGS = {
    "faithfulness": {"retrieved": (3.20, 19.6), "uncontrolled": (3.26, 27.8), "controlled": (3.44, 52.6)},
    "coherence": {"retrieved": (2.89, 16.4), "uncontrolled": (3.54, 41.8), "controlled": (3.37, 41.8)},
}
_PAPER_STORYLINE_RATINGS = {
    "faithfulness": {"retrieved": (3.47, 42.4), "uncontrolled": (2.82, 20.8), "controlled": (3.08, 36.8)},
    "coherence": {"retrieved": (3.44, 17.6), "uncontrolled": (3.54, 29.2), "controlled": (3.74, 53.2)},
}
_ENDING_ROWS = {
    "happy_met": ("Happy requests met", ".1%"),
    "sad_met": ("Sad requests met", ".1%"),
    "distinct_endings": ("Distinct endings", ".1%"),
    "name_a_feeling": ("Names a feeling", ".1%"),
    "fit_their_beginning": ("Likelier after its own beginning", ".1%"),
    "bleu": ("BLEU", ".1f"),
}
_STORYLINE_ROWS = {
    "storylines_followed": ("Storylines followed", ".1%"),
    "keywords_in_their_sentence": ("Keywords in their own sentence", ".1%"),
    "keywords_used": ("Keywords used anywhere", ".1%"),
    "critic_perplexity": ("The critic's perplexity", ".1f"),
    "repeat_a_4gram": ("Stories that repeat a 4-gram", ".1%"),
    "distinct_2grams": ("Distinct bigrams", ".1%"),
    "bleu": ("BLEU", ".1f"),
}


def tables(results: Mapping[str, Any]) -> str:
    sizes = ", ".join(f"{count:,} {split}" for split, count in results["stories"].items())
    sections = {
        "The valence classifier": _classifier(results["classifier"]),
        "Table 2: perplexity of stories, with RAKE storylines": _story_perplexity(results["perplexity"]),
        "Perplexity of happy and sad endings": _ending_perplexity(results["perplexity"]),
        "Table 3: endings": _systems(results["endings"], _ENDING_ROWS, _PAPER_ENDING_RATINGS),
        "Table 3: storylines": _systems(results["storylines"], _STORYLINE_ROWS, _PAPER_STORYLINE_RATINGS),
        "Table 4: sample endings": "\n\n".join(map(_ending_samples, results["ending_samples"].items())),
        "Table 5: sample stories": table(["Storyline", "Story"], results["storyline_samples"].items()),
    }
    head = (
        f"# Peng et al. (2018)\n\nStories: {sizes}. Each system of Table 3 answered {results['groups']:,} requests.\n"
    )
    return page(head, sections)


def _classifier(found: Mapping[str, Measures]) -> str:
    names = {"folds": "Five folds, on the given labels alone", "held_out": "The final model, on held-out labels"}
    rows = [
        [names[name], f"{each['stories']:,}", f"{each['accuracy']:.1%}", f"{each['majority']:.1%}"]
        for name, each in found.items()
    ]
    return table(
        ["", "Stories", "Accuracy", "Majority class"], [["The paper's five folds", "3,980", "69%", "58%"], *rows]
    )


def _perplexity_rows(columns: list[Measures]) -> list[list[str]]:
    return [
        [label, *(f"{column[name]:.2f}" if name in column else "" for column in columns)]
        for name, label in _PERPLEXITY_ROWS.items()
    ]


def _story_perplexity(splits: Mapping[str, Any]) -> str:
    columns = [_PAPER_PERPLEXITY, *(each["stories"] for each in splits.values())]
    ratios = [
        "Right control over uncontrolled",
        *(f"{each['right_control'] / each['uncontrolled']:.3f}" for each in columns),
    ]
    cloze = ["Story Cloze accuracy, uncontrolled", ""]
    cloze += [f"{each['cloze']['accuracy']:.1%}" if each["cloze"] else "" for each in splits.values()]
    return table(
        ["", "The paper, on validation", *map(str.capitalize, splits)], [*_perplexity_rows(columns), ratios, cloze]
    )


def _ending_perplexity(splits: Mapping[str, Any]) -> str:
    return table(["", *map(str.capitalize, splits)], _perplexity_rows([each["endings"] for each in splits.values()]))


def _systems(
    found: Mapping[str, Measures],
    measures: Mapping[str, tuple[str, str]],
    ratings: Mapping[str, Mapping[str, tuple[float, float]]],
) -> str:
    rows = [
        [label, *(format(each[name], form) if name in each else "" for each in found.values())]
        for name, (label, form) in measures.items()
    ]
    for question, rated in ratings.items():
        cells = ("{:.2f} ({}%)".format(*rated[system]) if system in rated else "" for system in found)
        rows.append([f"The paper's raters: {question} (wins)", *cells])
    return table(["", *map(str.capitalize, found)], rows)


def _ending_samples(sample: tuple[str, Mapping[str, list[str]]]) -> str:
    body, systems = sample
    rows = [[system.capitalize(), *endings] for system, endings in systems.items()]
    return f"> {body}\n\n" + table(["", "Asked for happy", "Asked for sad"], rows)
