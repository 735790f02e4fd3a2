"""Loads the service's models once, while it already answers its health check."""

from concurrent.futures import ThreadPoolExecutor

from amrjax.pipelines.generator import Generator
from amrjax.pipelines.parser import Parser
from amrjax.storage.trained_model import TrainedModel


class Models:
    """The parser and the generator. A wrong path is refused at once, and weights load later."""

    def __init__(self, parser: str, generator: str) -> None:
        pipelines, loader = (Parser(parser), Generator(generator)), ThreadPoolExecutor(1)
        self._parser, self._generator = (loader.submit(getattr, x, "model") for x in pipelines)
        loader.shutdown(wait=False)

    @property
    def parser(self) -> TrainedModel:
        """The parser, once it has loaded."""
        return self._parser.result()

    @property
    def generator(self) -> TrainedModel:
        """The generator, once it has loaded."""
        return self._generator.result()

    @property
    def are_loading(self) -> bool:
        """Whether a model is still being downloaded or read."""
        return not self._generator.done()

    @property
    def failure(self) -> BaseException | None:
        """Why a model could not be loaded, if one could not."""
        ended = (x.exception() for x in (self._parser, self._generator) if x.done())
        return next(filter(None, ended), None)
