"""Food-poisoning outbreaks: which agent, and which dish?"""

# isort: off
lazy from assaystat.analyses.outbreak.predict import predict as predict
lazy from assaystat.analyses.outbreak.investigate import investigate as investigate
lazy from assaystat.analyses.outbreak.train import train as train

globals().update(__all__=[name for name in globals() if not name.startswith("_")])
