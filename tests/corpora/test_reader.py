import gzip
import json

import datasets
import pytest

from hf_storygen import InputError, read_stories

FIRST = ["Zoë's kite rose, then fell.", '"Catch it!" said Mr. Núñez.', "It cost 3.50."]
SECOND = ["Ben dug a well.", "It was dry.", "He moved."]
BOTH = [FIRST, SECOND]
TEXTS = [" ".join(story) for story in BOTH]


def quoted(*cells, delimiter=","):
    return delimiter.join('"' + cell.replace('"', '""') + '"' for cell in cells)


def json_lines(values):
    return "\n".join(map(json.dumps, values))


def read(tmp_path, name, content, **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_stories(path, **options))


OFFICIAL = "\n".join(
    ["storyid,storytitle,sentence1,sentence2,sentence3", quoted("1", "Kite", *FIRST), quoted("2", "", *SECOND)]
)
FILES = {
    "official.csv": OFFICIAL,
    "bom.csv": OFFICIAL.encode("utf-8-sig"),
    "utf16.csv": OFFICIAL.encode("utf-16"),
    "windows.csv": OFFICIAL.replace("'", "’").replace("\n", "\r\n").encode("cp1252"),
    "zipped.csv.gz": gzip.compress(OFFICIAL.encode()),
    "titled.csv": "My stories, 2026\n\n" + OFFICIAL.replace("\n", "\n,,,,\n\n"),
    "semicolons.csv": "\n".join(["ID; Story ", *(quoted("1", text, delimiter=";") for text in TEXTS)]),
    "one_column.csv": "\n".join(["TEXT", *map(quoted, TEXTS)]),
    "bare_quotes.tsv": "\n".join("\t".join(row) for row in [["Sentence 1", "Sentence 2", "Sentence 3"], *BOTH]),
    "lines.txt": "\n".join(TEXTS),
    "spaced_lines.txt": "\n\n".join(TEXTS),
    "paragraphs.txt": "\n\n".join("\n".join(story) for story in BOTH),
    "wrapped.txt": "\n\n".join(text.replace(" ", "\n", 2) for text in TEXTS),
    "diffusion_lm.json": json_lines([text] for text in TEXTS),
    "array.json": json.dumps([{"text": text} for text in TEXTS], indent=2),
    "text.jsonl": json_lines({"storyid": "1", "storytitle": "T", "text": text} for text in TEXTS),
    "sentences.jsonl": json_lines({"title": "T", "sentences": story} for story in BOTH),
    "prompts.jsonl": json_lines({"prompt": story[0], "continuation": " ".join(story[1:])} for story in BOTH),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_stories(tmp_path, name):
    assert [story.sentences for story in read(tmp_path, name, FILES[name])] == BOTH


def test_titles(tmp_path):
    assert [story.title for story in read(tmp_path, "a.csv", OFFICIAL)] == ["Kite", None]


def test_a_story_that_looks_like_a_missing_value(tmp_path):
    assert [story.sentences for story in read(tmp_path, "a.csv", "text\nNA\nnull\n")] == [["NA"], ["null"]]


def test_plan_and_write(tmp_path):
    line = "dry well  <EOT> well\t#\tdry <EOL>  </s> ben 's well cost $ 5 . </s> i did n't drink , though !"
    (story,) = read(tmp_path, "a.txt", line)
    assert (story.title, story.sentences) == ("dry well", ["Ben's well cost $5.", "I didn't drink, though!"])


@pytest.mark.parametrize(
    "header",
    [
        "InputSentence1,InputSentence2,RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2,AnswerRightEnding",
        "input_sentence_1,input_sentence_2,sentence_quiz1,sentence_quiz2,answer_right_ending",
    ],
)
def test_story_cloze(tmp_path, header):
    rows = [header, quoted(*SECOND[:2], "He swam.", SECOND[2], "2"), quoted(*SECOND, "He swam.", "1")]
    stories = read(tmp_path, "cloze_test_val__spring2016.csv", "\n".join(rows))
    assert [(each.sentences, each.wrong_ending, each.split) for each in stories] == [
        (SECOND, "He swam.", "validation")
    ] * 2


def test_parquet_and_named_column(tmp_path):
    datasets.Dataset.from_dict({"tale": TEXTS, "text": ["x", "y"]}).to_parquet(tmp_path / "a.parquet")
    assert [story.sentences for story in read_stories(tmp_path / "a.parquet", "Tale")] == BOTH


def test_hub_data_set(monkeypatch):
    splits = {"train": TEXTS[:1], "test": TEXTS[1:]}
    hosted = datasets.DatasetDict({name: datasets.Dataset.from_dict({"text": rows}) for name, rows in splits.items()})
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: {("owner/stories", "en"): hosted}[name])
    assert [(story.sentences, story.split) for story in read_stories("owner/stories:en")] == [
        (FIRST, None),
        (SECOND, "test"),
    ]
    with pytest.raises(InputError, match="Cannot load the data set owner/other"):
        list(read_stories("owner/other"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,tale\n1,Once.", "'tale'.*--text-column"),
        ("a.csv", "kind,tale\nstory,Once.\nstory,Twice.", "'kind', 'tale'"),
        ("a.csv", "sentence1,sentence3\nOne.,Three.", "sentence2 is missing"),
        ("a.csv", "text,story\nOne.,Two.", "both 'text' and 'story'"),
        ("a.csv", "text,text\nOne.,Two.", "same name"),
        ("a.csv", "id,text\n1,Fine.\n2,Well, not this.", "line 3: 3 cells"),
        ("a.csv", 'id,text\n1,"Never closed.\n2,Lost.', "line 3"),
        ("a.csv", "id,text\n1,", "line 2: the story is empty"),
        ("a.csv", "", "holds no stories"),
        ("a.jsonl", '{"text": "Fine."}\n{"text": ', "line 2: not valid JSON"),
        ("a.jsonl", '{"text": {"a": 1}}', "found a dict"),
        ("a.parquet", "text", "not a whole Parquet file"),
        ("a.xlsx", "PK", "cannot read .xlsx"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\r\x81\x8d\x90", "is not text"),
    ],
)
def test_bad_files_name_their_fault(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)
