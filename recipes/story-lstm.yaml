# storygen train story-lstm --output runs/story-lstm \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: lstm-writer
control: none
vocab_size: 6000
embedding_size: 192
hidden_size: 384
dropout: 0.04
epochs: 4
batch_tokens: 4096
learning_rate: 1.2e-2
muon_learning_rate: 8.0e-3
weight_decay: 0.08
warmup: 0.02
validations: 16
patience: 4
max_validation_stories: 1871
checkpoint_every: 100
