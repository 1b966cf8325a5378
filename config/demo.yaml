# The synthetic demo, which isoword run takes when it is given no corpus.
# Its paths start from the isoword package, wherever that is installed.
corpus:
  train: demo/train
  test: demo/test
  lexicon: demo/lexicon.txt
  words: demo/words.txt   # the test chooses among these 600, as in PhoneBook
  synthetic: true
