"""Topics beside BERTopic, on the same reviews with the same encoder: time and coherence.

    python benchmarks/topics.py hotels-train.csv.gz [--count 5000] [--sample 1]

Samples do not overlap; the default method was tuned on sample 0. Coherence is the NPMI of each topic's first
ten words, by the reviews in which two words occur together, averaged over the topics.
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from roamkin.nlp.lexicon import stop_words
from roamkin.nlp.models import SENTENCE_ENCODER, SENTENCE_WINDOW
from roamkin.nlp.topics.clusters import find_topics
from roamkin.nlp.topics.words import words_of
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from stack import temporary_stack
from tabular import read_rows

WORDS = 10


def sample(path: Path, count: int, number: int) -> list[str]:
    texts = [row["text"].strip() for row in read_rows(path)]
    random.Random(0).shuffle(texts)
    return texts[number * count : (number + 1) * count]


def npmi(topics: list[list[str]], texts: list[str]) -> list[float]:
    """Each topic's mean over its pairs of words: 1 if they only occur together, -1 if they never do."""
    counter = CountVectorizer(analyzer=words_of, binary=True)
    uses = counter.fit_transform(texts).tocsc()
    scores = []
    for words in topics:
        columns = uses[:, [counter.vocabulary_[word] for word in words[:WORDS] if word]]
        joint = (columns.T @ columns).toarray() / len(texts)
        first, second = np.triu_indices(len(joint), 1)
        both = joint[first, second].clip(1e-12, 1 - 1e-12)
        pairs = np.log(both / joint[first, first] / joint[second, second]) / -np.log(both)
        scores.append(float(np.where(joint[first, second] > 0, pairs, -1).mean()))
    return scores


def report(name: str, run: Callable[[], list[tuple[list[str], int]]], texts: list[str]) -> None:
    began = time.perf_counter()
    found = run()
    seconds = time.perf_counter() - began
    topics, sizes = [words[:WORDS] for words, _ in found], [size for _, size in found]
    scores, words = npmi(topics, texts), [word for topic in topics for word in topic]
    print(
        f"| {name} | {seconds:.1f} | {len(topics)} | {sum(sizes) / len(texts):.0%} | {np.mean(scores):.3f} "
        f"| {np.average(scores, weights=sizes):.3f} | {len(set(words)) / len(words):.2f} |",
        flush=True,
    )


def bertopic(texts: list[str], seed: int, encoder: Any = None, vectors: Any = None) -> list[Any]:
    """Its defaults, but with a seed, our tokens, and both our stop words and scikit-learn's."""
    from bertopic import BERTopic

    stop = stop_words("en") | ENGLISH_STOP_WORDS | {"ll", "ve", "re", "st", "nd", "rd", "th"}

    def analyse(text: str) -> list[str]:
        return [word for word in words_of(text) if word not in stop and len(word) > 1 and "'" not in word]

    model = BERTopic(
        language=None, embedding_model=encoder, vectorizer_model=CountVectorizer(analyzer=analyse)
    )
    model.umap_model.random_state = seed
    # It would strip punctuation by its own rule, making words such as "didnt" that the reviews do not hold.
    model._preprocess_text = list
    model.fit(texts, vectors)
    return [
        ([word for word, _ in words], model.topic_sizes_[number])
        for number, words in model.get_topics().items()
        if number >= 0
    ]


def ours(result: dict[str, Any]) -> list[tuple[list[str], int]]:
    return [(topic["words"], topic["size"]) for topic in result["topics"]]


def end_to_end(texts: list[str]) -> None:
    """Each with its encoder loaded beforehand."""
    from sentence_transformers import SentenceTransformer, models

    with temporary_stack(ROAMKIN_REVIEW_ENCODER=SENTENCE_ENCODER.name) as client:

        def job(texts: list[str]) -> list[Any]:
            return ours(client.follow(client.call("POST", "/text/topics", json={"texts": texts}), "Topics"))

        job(["A first text is slow."])
        report("Roamkin through the gateway, whole reviews", lambda: job(texts), texts)
    reader = models.Transformer(
        str(SENTENCE_ENCODER.path("config.json").parent), max_seq_length=SENTENCE_WINDOW
    )
    encoder = SentenceTransformer(modules=[reader, models.Pooling(reader.get_embedding_dimension())])
    report(f"BERTopic, first {SENTENCE_WINDOW} tokens", lambda: bertopic(texts, 0, encoder), texts)


def given_vectors(texts: list[str], cache: Path | None) -> None:
    from roamkin.nlp.encoders.loaded import load_encoder, sentence_folder

    vectors = np.load(cache) if cache and cache.exists() else load_encoder(sentence_folder()).encode(texts)
    if cache:
        np.save(cache, vectors)
    for method in ("default", "paper"):
        report(
            f"Roamkin {method}, given vectors",
            lambda method=method: ours(find_topics(texts, vectors, method).model_dump()),
            texts,
        )
    for seed in range(3):  # The first in a process pays for compiling UMAP.
        report(
            f"BERTopic seed {seed}, given vectors", lambda s=seed: bertopic(texts, s, None, vectors), texts
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--sample", type=int, default=1)
    parser.add_argument("--vectors", type=Path, help="A .npy file to keep this sample's vectors in")
    parser.add_argument("--only", choices=["end-to-end", "given-vectors"])
    arguments = parser.parse_args()
    chosen = sample(arguments.reviews, arguments.count, arguments.sample)
    print(
        "| | Seconds | Topics | Reviews in one | NPMI | NPMI by size | Distinct words |\n" + "|---" * 7 + "|"
    )
    if arguments.only != "given-vectors":
        end_to_end(chosen)
    if arguments.only != "end-to-end":
        given_vectors(chosen, arguments.vectors)
