import json
import sys
import zipfile

import pytest

from hf_storygen import InputError, build_lexicon, eventify
from hf_storygen.analysis.events import Eventifier, load_lexicon, load_parser
from hf_storygen.corpora.markup import without_markup
from hf_storygen.networks.plot.events import in_class
from hf_storygen.networks.plot.lexicon import present_tense


@pytest.fixture(scope="module")
def lexicon():
    return load_lexicon("plot-romance")


@pytest.fixture(scope="module")
def events(lexicon):
    def of(*sentences, key="event"):
        found = next(Eventifier(lexicon)([sentences]))
        return [" ".join(slot or "-" for slot in each[key]) if key != "clause" else each[key] for each in found]

    return of


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("Mary and John buy a house.", ["Mary buy house -", "John buy house -"]),
        ("Mary opened the door and called John.", ["Mary opened door -", "Mary called John -"]),
        ("Mary buys apples and pears.", ["Mary buys apples -", "Mary buys pears -"]),
        ("Mary gives John a ring.", ["Mary gives ring John"]),
        ("Mary gives a ring to him.", ["Mary gives ring him"]),
        ("John is betrayed by Mary.", ["Mary betrayed John -"]),
        ("John was arrested in London.", ["- arrested John London"]),
        ("Mary is a doctor.", ["Mary is doctor -"]),
        ("John is angry with Mary.", ["John is angry Mary"]),
        ("Mary meets a man who sells boats.", ["Mary meets man -", "man sells boats -"]),
        ("The ring that John bought disappears.", ["John bought ring -", "ring disappears - -"]),
        ('"I love you," Mary says.', ["I love you -", "Mary says - -"]),
        ('"We need money," said John.', ["We need money -", "John said - -"]),
        ("Mary refuses to marry John.", ["Mary refuses - -"]),
    ],
)
def test_who_does_what(events, sentence, words):
    assert events(sentence, key="words") == words


@pytest.mark.parametrize(
    "sentence",
    [
        "Mary never marries John.",
        "Mary doesn't marry John.",
        "Nobody marries John.",
        "Mary will not meet or marry John.",
    ],
)
def test_a_negated_event_meets_no_pattern(events, sentence):
    verb = events(sentence)[-1].split()[1]
    assert verb == "not-marry-36.2" and not in_class(verb, "marry-36.2")


def test_people_keep_their_numbers_through_names_and_pronouns(events):
    assert events("Mary Stone meets John Reed.", "He loves her.", "Mr. Reed leaves Paris.", "Mary follows him.") == [
        "<PERSON>0 meet-36.3-1 <PERSON>1 -",
        "<PERSON>1 admire-31.2-1 <PERSON>0 -",
        "<PERSON>1 escape-51.1-1 <GPE> -",
        "<PERSON>0 chase-51.6 <PERSON>1 -",
    ]


def test_other_words_become_classes(events):
    assert events("She betrays the dog.", "We meet them.", "It hates him.") == [
        "female.n.02 betray carnivore.n.01 -",
        "person.n.01 meet-36.3-1 physical_entity.n.01 -",
        "entity.n.01 admire-31.2-1 male.n.02 -",
    ]


def test_a_clause_is_kept_for_the_realiser_only_if_it_stands_alone(events):
    story = ["Mary, a nurse, meets John at a party and quickly kisses him.", "She visited his mother."]
    assert events(*story, key="clause") == [
        "<PERSON>0 meets <PERSON>1 at a party.",
        "<PERSON>0 quickly kisses <PERSON>1.",
        None,
    ]


def test_markup_and_actors_go():
    dirty = (
        "{{Plot}} ===Act I=== Ann (Ida de Vere) meets [[Bob Ek|Bob]][1] (played by himself).They wed&nbsp;(in secret) ."
    )
    assert without_markup(dirty) == "Ann meets Bob. They wed (in secret)."


def test_verbs_in_any_inflection(lexicon):
    forms = {"met": "meet", "saw": "see", "married": "marry", "hoping": "hope", "hopped": "hop", "kisses": "kiss"}
    assert {form: lexicon.lemma(form) for form in forms} == forms
    assert list(map(present_tense, ["marry", "betray", "kiss", "go", "have"])) == [
        "marries",
        "betrays",
        "kisses",
        "goes",
        "has",
    ]


def test_the_command_and_its_twin_agree(storygen, tmp_path):
    stories = ["Mary meets John. She smiles. He leaves. Mary cries.", "Rain. More rain."]
    (file := tmp_path / "stories.txt").write_text("\n".join(stories))
    status, printed, _ = storygen("eventify", file, "--json", "--summary", 2)
    first, second = results = list(map(json.loads, printed.splitlines()))
    assert status == 0 and results == eventify(stories, summary=2)
    assert first["events"][1] == {
        "event": ["<PERSON>0", "nonverbal_expression-40.2", None, None],
        "words": ["She", "smiles", None, None],
        "sentence": 1,
    }
    assert len(first["summary"]) == 2 and second == {"events": [], "summary": []}


def test_a_missing_parser_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "en_core_web_sm", None)
    with pytest.raises(InputError, match="python -m spacy download en_core_web_sm"):
        load_parser.__wrapped__()


def test_a_lexicon_is_built_from_wordnet_and_verbnet(tmp_path):
    nouns = ["hut", "house", "building", "thing"]
    senses = [f"{noun}%1:06:00:: {index:08} 1 0" for index, noun in enumerate(nouns)]
    senses += ["run%2:38:00:: 00000010 2 1", "run%2:41:00:: 00000011 1 9", "nap%2:29:00:: 00000012 1 0"]
    data = [
        f"{index:08} 06 n 01 {noun} 0 001 @ {min(index + 1, 3):08} n 0000 | gloss" for index, noun in enumerate(nouns)
    ]
    with zipfile.ZipFile(tmp_path / "wn.zip", "w") as archive:
        for name, lines in {
            "index.sense": senses,
            "data.noun": data,
            "verb.exc": ["ran run"],
            "LICENSE": ["Terms"],
        }.items():
            archive.writestr(f"wordnet/{name}", "\n".join(lines))
    with zipfile.ZipFile(tmp_path / "vn.zip", "w") as archive:
        for name, key in {"dash-1": "run%2:38:00", "manage-2": "run%2:41:00"}.items():
            archive.writestr(
                f"{name}.xml", f'<VNCLASS ID="{name}"><MEMBERS><MEMBER name="run" wn="{key}"/></MEMBERS></VNCLASS>'
            )
    (tags := tmp_path / "tags.jsonl").write_text(json.dumps({"verbs": [{"lemma": "run", "vn_class": "dash-1"}]}))
    sources = tmp_path / "wn.zip", tmp_path / "vn.zip"

    lexicon = build_lexicon(*sources, tmp_path / "plain.json")
    assert lexicon == load_lexicon(tmp_path / "plain.json") and "Terms" in lexicon.notice
    assert (lexicon.noun_class("hut"), lexicon.lemma("ran")) == ("building.n.01", "run")
    assert (lexicon.verb_class("run"), lexicon.verb_class("nap")) == ("manage-2", "nap")
    assert build_lexicon(*sources, tmp_path / "tagged.json", senses=tags).verb_class("run") == "dash-1"
    with pytest.raises(InputError, match="lacks the files of WordNet"):
        build_lexicon(*reversed(sources), tmp_path / "other.json")
