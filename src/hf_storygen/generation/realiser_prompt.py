"""How events are put to the realiser: each one's words on a line, and then its sentence.

Ann meets Bo; party: Ann meets Bo at a party.
Bo does not like music: Bo does not like the music.
"""

import random
from collections.abc import Sequence
from itertools import cycle, islice

from ..networks.story.prompts import Prompt
from .wording import Wording

REALISER_FORMAT = "events-1"

NAMES = {
    "she": "Anna Alice Clara Emma Grace Helen Jane Julia Kate Laura Lucy Maria Maya Nora Sara Sophie".split(),  # noqa: SIM905
    "he": "Adam Ben Daniel David George Henry Jack James Leo Luke Omar Paul Peter Raj Tom Victor".split(),  # noqa: SIM905
}


def full_cast(given: Sequence[str], size: int, genders: dict[str, str], rng: random.Random) -> list[str]:
    """The given names, and others after them, women and men in turn. Ann is not joined by an Anna."""
    used = {word.casefold()[:3] for name in given for word in name.split()}
    last = (genders.get(given[-1].split()[0]) if given else None) or rng.choice(list(NAMES))
    free = {gender: [name for name in names if name.casefold()[:3] not in used] for gender, names in NAMES.items()}
    pools = [rng.sample(free[gender], len(free[gender])) for gender in sorted(free, key=lambda each: each == last)]
    turns = (pool.pop() for pool in cycle(pools) if pool)
    return [*given, *islice(turns, min(max(size - len(given), 0), sum(map(len, pools))))]


class RealiserPrompt(Prompt):
    def event_cue(self, wording: Wording) -> list[int]:
        words = " ".join(filter(None, [wording.subject, wording.verb, wording.object]))
        return self.speller.encode(f"\n {words}{f'; {wording.modifier}' if wording.modifier else ''}:")
