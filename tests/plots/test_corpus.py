import csv
import json

import datasets
import pytest
import toy_plots

from hf_storygen import InputError, build_event_dataset, load_plot_model, pipeline, reproduce
from hf_storygen.analysis.events import Eventifier

PLOTS = [f"Mary (Ida Vane) meets {name}.[1] She smiles." for name in ("John", "David", "Paul", "Peter", "Tom", "Jack")]
GENRES = ["Romance Film", "Romantic comedy", "romance", "Romance Film", "Roman epic", "Horror"]


def cmu(folder):
    (folder / "plot_summaries.txt").write_text("".join(f"{number}\t{plot}\n" for number, plot in enumerate(PLOTS)))
    rows = (
        f"{number}\t/m/{number}\tFilm {number}\t1999\t{json.dumps({'/m/g': genre})}\n"
        for number, genre in enumerate(GENRES)
    )
    (folder / "movie.metadata.tsv").write_text("".join(rows))
    return [folder / "plot_summaries.txt", folder / "movie.metadata.tsv"]


def cmu_through_a_spreadsheet(folder):
    for path in cmu(folder):
        rows = [line.split("\t") for line in path.read_text().splitlines()]
        with path.open("w", newline="") as file:
            csv.writer(file, "excel-tab").writerows(rows)
    return [folder / "plot_summaries.txt"]


def wikipedia(folder):
    with (folder / "wiki_movie_plots_deduped.csv").open("w", newline="") as file:
        rows = ([1999, f"Film {number}", GENRES[number], plot] for number, plot in enumerate(PLOTS))
        csv.writer(file).writerows([["Release Year", "Title", "Genre", "Plot"], *rows])
    return [folder / "wiki_movie_plots_deduped.csv"]


@pytest.mark.parametrize("layout", [cmu, cmu_through_a_spreadsheet, wikipedia])
def test_plots_are_filtered_cleaned_and_eventified(layout, storygen, tmp_path):
    status, *_ = storygen(
        "build", "--events", "--genre", "romance", "--output", tmp_path / "out", "--data", *layout(tmp_path)
    )
    rows = {row["title"]: row for split in datasets.load_from_disk(tmp_path / "out").values() for row in split}
    assert status == 0 and sorted(rows) == ["Film 0", "Film 1", "Film 2", "Film 3"]
    assert rows["Film 0"]["sentences"] == ["Mary meets John.", "She smiles."]
    assert [event["event"][0] for event in rows["Film 0"]["events"]] == ["<PERSON>0", "<PERSON>0"]


def test_workers_agree_and_the_cache_is_used(tmp_path, monkeypatch):
    file = toy_plots.write_plots(tmp_path / "plots.jsonl", 8)
    alone, shared = (build_event_dataset(file, workers=count, cache_dir=tmp_path / str(count)) for count in (1, 2))
    assert alone["train"].to_list() == shared["train"].to_list()
    monkeypatch.setattr(Eventifier, "events", None)
    assert build_event_dataset(file, cache_dir=tmp_path / "1")["train"].to_list() == alone["train"].to_list()
    with pytest.raises(InputError, match="such as: Romance Film"):
        build_event_dataset(file, genre="western")


def test_one_command_goes_from_plots_to_models_and_table_1(storygen, tmp_path):
    file = toy_plots.write_plots(tmp_path / "plots.jsonl", 60)
    status, printed, _ = storygen("reproduce", "harrison-2017", "--small", "--data", file, "--output", tmp_path / "out")
    folder = tmp_path / "out" / "harrison-2017"
    results = json.loads((folder / "results.json").read_text())
    assert status == 0 and "| amuse-31.1 get-13.5.1-1 fit-54.3 | 0.0% |" in printed
    assert len(results["table_1"]) == 4 and all(row["adapted"] > row["initial"] for row in results["table_1"].values())
    assert reproduce("harrison-2017", file, tmp_path / "out", small=True)["table_1"] == results["table_1"]

    model = folder / "models" / "plot-romance"
    assert {"meet", "marry"} <= set(load_plot_model(model)[1].done_to_people)
    assert pipeline("plot-generation", model)(["Ann meets Bo"], events=1, seed=0)["text"].startswith("Ann meets Bo")
