"""Prints Storm's worst expected steps for a PRISM model, by its hybrid engine on one thread.

That engine gives no error bound. On the benchmark's models it is Storm's fastest.
"""

import sys

import stormpy

program = stormpy.parse_prism_program(sys.argv[1])
question = stormpy.parse_property(sys.argv[2], program)
settings = stormpy.Environment()
settings.dd().sylvan().number_of_threads = 1
model = stormpy.build_symbolic_model[float](program, question, environment=settings)
hybrid = stormpy.Engine.HYBRID
print(stormpy.model_checking(model, question, environment=settings, engine=hybrid).get_max())
