"""Food-poisoning outbreaks: which agent, and which dish?"""

lazy from assaystat.analyses.outbreak.investigate import investigate as investigate
lazy from assaystat.analyses.outbreak.predict import predict as predict
lazy from assaystat.analyses.outbreak.train import train as train
