from conformance.runner.pipeline import Pipeline


class Examiner(Pipeline):
    examine = Pipeline.process
