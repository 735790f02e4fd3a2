"""The TFDS dataset builder for parallel text whose source sentences a parser turns into graphs."""

import itertools
import logging
from collections.abc import Iterator, Sequence

from amrjax.config.search_options import SearchOptions
from amrjax.datasets.builder import Builder
from amrjax.formats.entries import Entry
from amrjax.formats.parallel import raise_count_error_first, read_sentences, zip_parallel
from amrjax.pipelines.parser import Parser, with_parse
from amrjax.runtime.cache import cache_dir, content_key
from amrjax.runtime.cache_entries import remembered
from amrjax.runtime.errors import InputError
from amrjax.runtime.spool import Spool
from amrjax.storage.catalogue import PARSER
from amrjax.storage.manifest import model_key

log = logging.getLogger(__name__)
_CHUNK = 1_024  # The parses of this many sentences are cached together.
_BEAM = 1  # Greedy search is over twice as fast as a beam of 5, and loses about 0.8 Smatch.


class ParsedFiles(Builder):
    """Reads each split from files of sentences and translations, and parses the sentences.

    Parsing resumes where it was interrupted. A run also resumes after the parser has changed.
    """

    def __init__(
        self,
        files: dict[str, list[str]],
        parser: str = PARSER,
        *,
        skip: bool = False,
        join_bpe: bool = False,
    ) -> None:
        self._parser, self._skip = Parser(parser, SearchOptions(_BEAM)), skip
        self._parser_key, self._join_bpe = content_key(model_key(parser), _BEAM), join_bpe
        super().__init__(files, variant=(self._parser_key, join_bpe), skip=skip)

    def read(self, split: str) -> Iterator[Entry | InputError]:
        source, target = self.files[split]
        pairs = zip_parallel(
            *(read_sentences(x, join_bpe=self._join_bpe) for x in (source, target))
        )
        # Both files are checked first, because parsing takes a while.
        items = Spool(pairs if self._skip else raise_count_error_first(pairs))
        log.info("%s has no graphs, so %s parses it once", source, self._parser.name)
        rest = iter(items)
        for start in range(0, len(items), _CHUNK):
            chunk = list(itertools.islice(rest, _CHUNK))
            sentences = [x.example.source or "" for x in chunk if isinstance(x, Entry)]
            parses = iter(self._parse(sentences))
            log.info("Parsed %d of %d sentences", start + len(chunk), len(items))
            for item in chunk:
                if isinstance(item, Entry):
                    item = Entry(item.path, item.line, with_parse(item.example, next(parses)))
                yield item

    def _parse(self, sentences: Sequence[str]) -> list[str]:
        def parse() -> bytes:
            return "".join(f"{x}\n" for x in self._parser.best_parses(sentences)).encode()

        path = cache_dir("parses") / content_key(self._parser_key, sentences)
        return [line.decode() for line in remembered(path, parse).splitlines()]
