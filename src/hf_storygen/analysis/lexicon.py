"""Word lists."""

from ..networks.story.words import words

STOP_WORDS = frozenset(
    """
    a an the this that these those some any each every either neither both all no none another other others such own
    same much many more most few fewer less least several enough lot lots
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself it its itself they them their theirs themselves one ones someone somebody something anyone anybody
    anything everyone everybody everything nobody nothing
    who whom whose which what whatever whoever when whenever where wherever why how
    am is are was were be been being have has had having do does did doing done will would shall should can cannot
    could may might must ought
    i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'd it'll we're we've we'd
    we'll they're they've they'd they'll that's there's here's what's who's let's isn't aren't wasn't weren't hasn't
    haven't hadn't don't doesn't didn't won't wouldn't can't couldn't shouldn't mustn't
    about above across after against along among around as at before behind below beneath beside besides between
    beyond by despite down during except for from in inside into near of off on onto out outside over past per since
    than through throughout till to toward towards under until up upon via with within without
    and but or nor so yet because although though unless whether while if then else however therefore thus instead
    not very too also just only even still already again ever never always often sometimes once now soon later here
    there quite rather really almost well away back ago anyway anymore afterward afterwards
    finally eventually suddenly recently actually immediately
    get gets got gotten getting go goes went gone going make makes made take takes took taken come comes came
    become becomes became put puts let lets say says said
    mr mrs ms dr
    """.split()  # noqa: SIM905
)

EMOTION_ADJECTIVES = frozenset(
    """
    happy happier happiest glad pleased delighted thrilled excited ecstatic elated overjoyed joyful joyous cheerful
    content contented satisfied proud relieved grateful thankful hopeful eager amazed impressed surprised astonished
    amused calm relaxed confident blissful jubilant giddy euphoric exhilarated enthusiastic optimistic stoked honored
    sad sadder saddest saddened unhappy upset depressed miserable devastated heartbroken disappointed crushed
    distraught dejected gloomy sorry sorrowful lonely hopeless discouraged disheartened dismayed bummed regretful
    remorseful guilty ashamed embarrassed humiliated mortified angry angrier angered mad furious livid enraged
    outraged irate annoyed irritated frustrated aggravated displeased dissatisfied bitter resentful jealous envious
    disgusted appalled offended horrified terrified scared afraid frightened fearful nervous anxious worried stressed
    panicked shocked stunned confused bored overwhelmed distressed desperate grumpy uneasy uncomfortable inconsolable
    """.split()  # noqa: SIM905
)


def names_a_feeling(sentence: str) -> bool:
    return not EMOTION_ADJECTIVES.isdisjoint(words(sentence))
