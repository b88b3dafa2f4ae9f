"""Storylines by rake-nltk: the best-scoring word of each sentence."""

from nltk.tokenize import wordpunct_tokenize
from protocol import run, timed
from rake_nltk import Rake


def measure(job: dict) -> dict:
    rake = Rake(stopwords=set(job["stop_words"]))

    def storyline(sentences: list[str]) -> list[str | None]:
        rake.extract_keywords_from_sentences(sentences)
        degrees = rake.get_word_degrees()
        scores = {word: degrees[word] / count for word, count in rake.get_word_frequency_distribution().items()}
        # Rake keeps no note of which sentence a word came from, and takes marks such as `."` for words.
        words = (wordpunct_tokenize(sentence.lower()) for sentence in sentences)
        candidates = ([word for word in each if word in scores and word.isalnum()] for each in words)
        return [max(each, key=scores.get, default=None) for each in candidates]

    storyline(job["stories"][0])
    seconds, storylines = timed(lambda: [storyline(story) for story in job["stories"]])
    return {"seconds": seconds, "storylines": storylines, "settings": "degree over frequency, wordpunct tokenizer"}


if __name__ == "__main__":
    run(measure)
