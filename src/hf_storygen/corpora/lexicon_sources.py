"""`storygen lexicon`: WordNet, VerbNet, tagged verb senses and stories to a `Lexicon`."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree import ElementTree

from ..errors import InputError
from ..networks.plot.lexicon import Lexicon
from .files import read_json
from .reader import read_all

_HYPERNYMS_UP = 2
# VerbNet does not link these verbs' everyday senses to WordNet's, so tags miss them.
_EVERYDAY_CLASSES = {"marry": "marry-36.2", "return": "escape-51.1", "use": "use-105"}
_NAME_USES, _NAME_SHARE = 3, 0.7
_NAME_THEN_PRONOUN = re.compile(r"(?:^|[.!?] )([A-Z][a-z]+) [^A-Z]{1,120}?\b((?i:he|his|him|she|her))\b")
_VERBNET_NOTICE = (
    "VerbNet 3.2.4, copyright 2009 University of Colorado (Kipper et al. 2008): "
    "https://verbs.colorado.edu/~mpalmer/projects/verbnet/license.3.0.txt"
)


def build_lexicon(
    wordnet: str | Path,
    verbnet: str | Path,
    output: str | Path,
    *,
    senses: str | Path | None = None,
    names: Iterable[str | Path] = (),
) -> Lexicon:
    if Path(output).exists():
        raise InputError(f"{output} exists. Choose a new --output file.")
    files = _unzipped(wordnet, r"LICENSE|index\.sense|data\.noun|verb\.exc", 4, "WordNet 3.0")
    senses_of = _senses(files["index.sense"])
    members = _members(_unzipped(verbnet, r".*\.xml", 1, "VerbNet").values())
    irregular = (line.split()[:2] for line in files["verb.exc"].splitlines())
    lexicon = Lexicon(
        verbs=_verb_classes(senses_of["verb"], members, _tagged_classes(senses) if senses else {}),
        members=_grouped((lemma, name) for lemma, classes in members.items() for name in classes),
        irregular=_grouped((form, lemma) for form, lemma in irregular),
        nouns=_grouped(_noun_classes(senses_of["noun"], files["data.noun"])),
        names=_grouped(_genders(" ".join(story.sentences) for story in read_all(names))),
        notice=f"{_VERBNET_NOTICE}\n\n{files['LICENSE']}",
    )
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    Path(output).write_text(lexicon.to_json(), "utf-8")
    return lexicon


def _unzipped(path: str | Path, wanted: str, least: int, what: str) -> dict[str, str]:
    try:
        with zipfile.ZipFile(path) as archive:
            inside = {Path(name).name: name for name in archive.namelist()}
            files = {name: archive.read(inside[name]).decode() for name in inside if re.fullmatch(wanted, name)}
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {error}. Give {what} as a zip file.") from error
    if len(files) < least:
        raise InputError(f"{path} lacks the files of {what}. Give its zip file.")
    return files


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    groups = defaultdict(list)
    for word, name in pairs:
        groups[name].append(word)
    return {name: " ".join(words) for name, words in sorted(groups.items())}


Senses = dict[str, list[tuple[str, str, int]]]  # for each lemma, in WordNet's order: sense key, synset and tag count


def _senses(index: str) -> dict[str, Senses]:
    found: dict[str, Senses] = {"noun": defaultdict(list), "verb": defaultdict(list)}
    for key, synset, _, tags in sorted(map(str.split, index.splitlines()), key=lambda fields: int(fields[2])):
        lemma, _, sense = key.partition("%")
        if part := {"1": "noun", "2": "verb"}.get(sense[0]):
            found[part][lemma].append((key.removesuffix("::"), synset, int(tags)))
    return found


def _noun_classes(senses: Senses, data: str) -> Iterable[tuple[str, str]]:
    lines = {line[:8]: line for line in data.splitlines()}
    for lemma in filter(lambda lemma: "_" not in lemma, sorted(senses)):
        synset = senses[lemma][0][1]
        for _ in range(_HYPERNYMS_UP):
            synset = found[1] if (found := re.search(r" @i? (\d{8}) n ", lines[synset])) else synset
        name = lines[synset].split()[4].lower()
        yield lemma, f"{name}.n.{1 + [each for _, each, _ in senses[name]].index(synset):02}"


def _members(documents: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    """For each verb and class, the WordNet senses that VerbNet puts there."""
    members: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for document in documents:
        for node in ElementTree.fromstring(document).iter():
            for member in node.findall("MEMBERS/MEMBER"):
                members[member.attrib["name"]][node.attrib["ID"]] = member.get("wn", "").replace("?", "").split()
    return {lemma: dict(sorted(classes.items())) for lemma, classes in members.items() if lemma.isalpha()}


def _tagged_classes(file: str | Path) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for place, row in read_json(Path(file)):
        try:
            for verb in row["verbs"]:
                counts[verb["lemma"]][verb["vn_class"]] += 1
        except (KeyError, TypeError) as error:
            raise InputError(f"{file}, {place}: expected `verbs`, each with a `lemma` and a `vn_class`.") from error
    return counts


def _verb_classes(
    senses: Senses, members: Mapping[str, Mapping[str, list[str]]], tagged: Mapping[str, Counter[str]]
) -> dict[str, str]:
    def likeliest(lemma: str) -> str:
        tags, keys = tagged.get(lemma, Counter()), [key for key, _, _ in senses.get(lemma, [])]

        def merit(name: str) -> tuple[bool, int, bool, int]:
            first_sense = min((keys.index(key) for key in members[lemma][name] if key in keys), default=len(keys))
            return name == _EVERYDAY_CLASSES.get(lemma), tags[name], name.startswith(f"{lemma}-"), -first_sense

        return max(members.get(lemma, ()), key=merit, default="")

    lemmas = sorted(lemma for lemma in {*senses, *members} if "_" not in lemma)
    lemmas.sort(key=lambda lemma: -sum(count for _, _, count in senses.get(lemma, [])))
    return {lemma: likeliest(lemma) for lemma in lemmas}


def _genders(texts: Iterable[str]) -> Iterable[tuple[str, str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for name, pronoun in _NAME_THEN_PRONOUN.findall(text):
            counts[name]["she" if pronoun.lower() in ("she", "her") else "he"] += 1
    for name, pronouns in sorted(counts.items()):
        ((gender, count),) = pronouns.most_common(1)
        if count >= max(_NAME_USES, _NAME_SHARE * pronouns.total()):
            yield name, gender
