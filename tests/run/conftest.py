from tests.run.fixtures import folder, out, small_bundle, small_lexicon, tag  # noqa: F401
