# The set-up of Ji and Bilmes, "Necessary Corrections in Intransitive Likelihood-Ratio Classifiers".
# Their corpus, NYNEX PhoneBook, is licensed, and this recipe has not been run on it. If you hold it:
#
#   isoword run config/paper.yaml --train DIR --test DIR --lexicon FILE --words FILE --out OUT
#
# The paper's test chooses among the test set's words alone. List them in the file for --words; without it,
# the test also chooses among the training words, which is a harder task.

corpus:
  sample_rate: 8000       # telephone speech

model:
  states: 4               # for each phone
  gaussians: 12
  tied_states: 0          # context-independent phones
  pitch: false
  augment: false

refine:
  systems: [mle]

recommended:
  system: mle             # no speaker adaptation

correction:
  biases: [sign, tanh, atan, sigmoid, kl, pooled, auto]
  betas: [0.1, 1, 10, 100]
  games: 1000
