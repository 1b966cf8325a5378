# Every setting and its default. Override any of them in a recipe or with --set section.key=value.
# "auto" sizes a setting from the data.
# isoword doesn't read this file: scripts/write_default_config.py writes it from isoword/settings.py.

out: out                  # the folder for results
seed: 0                   # of splits, training, word lists and tournaments
shards: 1                 # jobs that features, copies and scoring scatter over; no result depends on it

corpus:                   # With no train, data or url, the corpus is the synthetic demo.
  train: null             # a Kaldi directory, a folder of audio, a table or a label file
  test: null              # the same; leave it out to make a model only
  data: null              # one corpus to be split (--corpus)
  lexicon: null           # a file, or "letters" for spellings; without one, whole-word models
  words: null             # a file with the closed list of words that the test chooses among
  audio_folder: null      # where the recordings lie, if not beside their labels
  tier: null              # the tier that holds the words, in TextGrids and ELAN files
  noise: null             # a file or folder of your own noise, for the noisy training copies
  junk: null              # a folder of recordings that are no word of the vocabulary
  pattern: null           # how files are named, such as "{word}_{speaker}_{take}.wav"
  ignore: []              # glob patterns of files and folders to leave out
  test_list: null         # a file in the corpus that lists its test recordings
  exclude_list: null      # a file in the corpus that lists recordings to leave out
  url: null               # an archive to download when no local corpus is given
  sha256: null            # its checksum
  folder: null            # the corpus's folder inside the archive
  split: auto             # auto, holdout, leave-one-out or folds; always by speaker
  folds: 5                # for split: folds
  holdout: 0.2            # the share of speakers to test on, for split: holdout
  sample_rate: auto       # in Hz; all audio is resampled to it
  channel: mix            # mix, or the number of a channel from 0
  kaldi_features: false   # read feats.scp in place of audio
  allow_commands: false   # run the "... |" commands in wav.scp
  skip_bad: false         # leave out utterances with problems, and list them
  synthetic: false        # label the speech as synthetic in the report

features:
  window_ms: 25           # the audio that one frame of MFCCs covers
  hop_ms: 10              # from one frame to the next
  cepstra: auto           # MFCCs a frame, before deltas; auto follows the bands
  mel_bands: auto         # auto follows the sample rate
  encoder: null           # whisper-tiny, whisper-base, whisper-small, a hub name or a folder

model:
  states: auto            # for each phone, or for each word without a lexicon
  gaussians: auto         # for each state
  tied_states: auto       # states in all; 0 keeps phones context-independent and whole words unshared
  silence: true           # optional silence before and after each word
  pitch: auto             # use pitch; auto does if it tells the words apart, as tones do
  augment: true           # also train on copies with other voices, noise and echo

refine:
  systems: [mle, mce, mmi, mer]  # any of mle, mce, mmi, bmmi, mer
  update: ebw             # ebw (extended Baum-Welch) or gpd (gradient descent)
  iterations: 4           # updates of each system

recommended:
  system: sat             # sat (speaker-adaptive training), or one of mle, mce, mmi, bmmi, mer
  correction: auto        # any bias, or none

correction:
  biases: [sign, tanh, atan, sigmoid, kl, pooled, auto]  # to report beside none
  betas: [0.1, 1.0, 10.0, 100.0]  # one sigmoid bias for each
  balanced: false         # declares that the words are equally frequent, and adds that bias
  games: 1000             # in the tournament of an utterance with a cycle
  iterations: 4           # of iterated correction, for the report's plot
  priors: null            # a table of words and their prior weights; uniform without one

report:
  sizes: auto             # vocabulary sizes, such as [75, 150]
  audio_examples: 0       # errors to make playable in the page; 0 keeps voices out of it
  spectrograms: 0         # confusions to show as spectrograms in the page
