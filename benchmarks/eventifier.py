"""The eventifier against gold parses and gold verb senses.

python benchmarks/eventifier.py en_ewt-ud-dev.conllu semcor_verb_classes_test.jsonl.gz
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from hf_storygen.analysis.events import Eventifier, load_lexicon
from hf_storygen.corpora.files import read_json, read_text

RELATIVE = {"who", "whom", "which", "that"}


def gold_triples(block):
    """The text, and (subject, verb, object) for each verb with an active subject. A slot is a set of right words."""
    text = next(line.removeprefix("# text = ") for line in block.split("\n") if line.startswith("# text = "))
    rows = {row[0]: row for row in (line.split("\t") for line in block.split("\n")) if row[0].isdigit()}

    def right_words(verb, label):
        for row in rows.values():
            if row[6] == verb[0] and row[7] == label:
                is_relative = row[1].lower() in RELATIVE and verb[7] == "acl:relcl"
                return {row[1], rows[verb[6]][1]} if is_relative else {row[1]}
        return {None}

    verbs = [row for row in rows.values() if row[3] == "VERB" and right_words(row, "nsubj") != {None}]
    return text, [(right_words(verb, "nsubj"), {verb[1]}, right_words(verb, "obj")) for verb in verbs]


def fits(words, triple):
    return all(word in right for word, right in zip(words, triple, strict=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("senses", type=Path)
    parser.add_argument("--lexicon", default="plot-romance")
    options = parser.parse_args()
    lexicon = load_lexicon(options.lexicon)

    gold = [gold_triples(block) for block in read_text(options.treebank).strip().split("\n\n")]
    counts = Counter()
    for (_, triples), events in zip(gold, Eventifier(lexicon)([text] for text, _ in gold), strict=True):
        found = [event["words"] for event in events if any(event["words"][1] in triple[1] for triple in triples)]
        counts.update(
            gold=len(triples),
            recalled=sum(any(fits(words, triple) for words in found) for triple in triples),
            found=len(found),
            right=sum(any(fits(words, triple) for triple in triples) for words in found),
        )
    verbs = [verb for _, row in read_json(options.senses) for verb in row["verbs"] if verb["n_candidates"] > 1]
    results = {
        "triples": counts["gold"],
        "recall": counts["recalled"] / counts["gold"],
        "precision": counts["right"] / counts["found"],
        "ambiguous_verbs": len(verbs),
        "class_accuracy": sum(lexicon.verb_class(verb["lemma"]) == verb["vn_class"] for verb in verbs) / len(verbs),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
