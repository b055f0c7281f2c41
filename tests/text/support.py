from bulktag.core.arrays import from_list, to_arrow
from bulktag.text.batch import cut
from bulktag.text.vocabulary import Vocabulary


class Cut:
    """Texts cut by the product, and read back as strings."""

    def __init__(self, *texts, vocabulary=None, **options):
        self.vocabulary = vocabulary or Vocabulary(1 << 12)
        self.batch = self.vocabulary.with_room(lambda: cut(from_list(texts), self.vocabulary, **options))

    def text(self, first, stop):
        tokens = self.batch.tokens
        return self.batch.texts.data[tokens.start[first] : tokens.end[stop - 1]].tobytes().decode()

    def runs(self, firsts, stops):
        return list(map(self.text, firsts, stops))

    def spelled(self, types):
        spellings = to_arrow(self.vocabulary.spellings()).to_pylist()
        return [spellings[each] for each in types]

    @property
    def tokens(self):
        return [self.text(token, token + 1) for token in range(len(self.batch.tokens.type))]

    @property
    def sentences(self):
        return self.runs(self.batch.sentences[:-1], self.batch.sentences[1:])
