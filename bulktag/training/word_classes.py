"""What unlabelled text, and corpora of diseases and chemicals, tell about words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from bulktag.core.arrays import Array, from_list
from bulktag.core.hashing import distinct, find_all, index_hashes
from bulktag.taggers.attributes import WordClasses
from bulktag.text.batch import cut
from bulktag.text.vocabulary import Vocabulary
from bulktag.training.corpora import Document
from bulktag.training.examples import cut_corpus

_LEAST_USES = 3
_CONTEXT_WORDS = 4000
_DIMENSIONS = 100


def _words(texts: Sequence[str]) -> Array:
    """The hash of each token in lower case."""
    vocabulary = Vocabulary(1 << 20)
    tokens = vocabulary.with_room(lambda: cut(from_list(texts), vocabulary).tokens)
    return vocabulary.types.facts["lower_hash"][tokens.type]


def learn_classes(texts: Sequence[str], negatives: Sequence[Document], clusters: Sequence[int]) -> WordClasses:
    """Columns: how a word stands in spans that are no genes; how common it is; its cluster in each clustering."""
    running = _words(texts)
    marked_words, marks = _marks(negatives)
    seen, uses = np.unique(running, return_counts=True)
    common = seen[uses >= _LEAST_USES]
    words = index_hashes(distinct(np.concatenate([common, marked_words])))
    classes = np.zeros((len(words.hashes), 2 + len(clusters)), np.uint16)
    classes[find_all(words, marked_words), 0] = marks
    rows = find_all(words, common)
    classes[rows, 1] = np.log2(uses[uses >= _LEAST_USES])
    with threadpool_limits(1):  # sums in a fixed order, so that the same data gives the same clusters
        vectors = _vectors(find_all(index_hashes(common), running), len(common))
        for column, count in enumerate(clusters, 2):
            means = KMeans(min(count, len(common)), init="random", n_init=1, max_iter=25, random_state=column)
            classes[rows, column] = 1 + means.fit_predict(vectors)
    return WordClasses(words, classes)


def _vectors(running: Array, count: int) -> Array:
    """For each word, an SVD of its positive mutual information with the common words one and two places away."""
    uses = np.bincount(running[running >= 0], minlength=count)
    context_of = np.full(count + 1, -1)
    context_of[np.argsort(-uses, kind="stable")[:_CONTEXT_WORDS]] = np.arange(min(count, _CONTEXT_WORDS))
    blocks = []
    for offset in (-2, -1, 1, 2):
        contexts = context_of[np.roll(running, -offset)]
        both = (running >= 0) & (contexts >= 0)
        pairs = np.ones(both.sum(), np.float32), (running[both], contexts[both])
        blocks.append(sparse.csr_array(pairs, shape=(count, _CONTEXT_WORDS)))
    counts = sparse.hstack(blocks).tocoo()
    context_weights = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[counts.row] * (context_weights / context_weights.sum())[counts.col]
    counts.data = np.maximum(np.log(counts.data / expected), 0)
    left, strengths, _ = randomized_svd(normalize(counts.tocsr()), min(_DIMENSIONS, count), n_iter=4, random_state=0)
    return np.asarray(normalize(left * np.sqrt(strengths)), np.float32)


def _marks(negatives: Sequence[Document]) -> tuple[Array, Array]:
    """Words that stand in marked spans: 1 if seldom, 2 if mostly, 3 if mostly and as the whole span."""
    uses, inside, alone = Counter[int](), Counter[int](), Counter[int]()
    if negatives:
        vocabulary = Vocabulary()
        corpus = vocabulary.with_room(lambda: cut_corpus(negatives, vocabulary))
        words = vocabulary.types.facts["lower_hash"][corpus.batch.tokens.type].tolist()
        for index, document in enumerate(negatives):
            spans = [corpus.tokens_of(index, span) for span in document.others]
            inside.update({words[token] for tokens in spans for token in tokens})
            alone.update({words[tokens[0]] for tokens in spans if len(tokens) == 1})
            uses.update(set(words[slice(*corpus.batch.tokens.texts[index : index + 2])]))
    # The judge learns from these documents too, and would trust too much a mark that came from one alone.
    inside = Counter({word: count for word, count in inside.items() if count > 1})
    marks = [1 if 2 * count < uses[word] else 2 if 2 * alone[word] < count else 3 for word, count in inside.items()]
    return np.array(list(inside), np.uint64), np.array(marks, np.uint16)
