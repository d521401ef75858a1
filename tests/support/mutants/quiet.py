"""For greedy mutants whose changes reach the worklist, but not the user's listener."""

from contextlib import contextmanager

from refmodel.greedy.worklist import Scheduler
from refmodel.rewriting.events import Event, OpErased, OpModified


class Whisper(Event):
    event: Event


class SchedulerHearsWhispers(Scheduler):
    def __init__(self, context, extent):
        super().__init__(context, extent)
        context.on(Whisper, lambda whisper: self.hear(whisper.event))

    def hear(self, event):
        if isinstance(event, OpErased):
            self.op_erased(event.op)
        elif isinstance(event, OpModified):
            self.op_modified(event.op)


@contextmanager
def quietly(rewriter, but=None):
    """The listener hears nothing from the rewriter meanwhile, except the event `but`."""
    emit = rewriter.emit
    rewriter.emit = lambda event: emit(event if event == but else Whisper(event))
    yield
    rewriter.emit = emit
