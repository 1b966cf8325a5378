# AudioMNIST (github.com/soerenab/AudioMNIST): ten digits, 60 speakers, 30,000 recordings at 48 kHz.
#
#   isoword run config/audiomnist.yaml --corpus DIR --out OUT  # DIR is a clone, or its data folder
corpus:
  pattern: "{word}_{speaker}_{take}.wav"  # its folders are speakers, not words
  split: folds
