# storygen train valence-lstm --output runs/valence-lstm \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: lstm-writer
control: ending
base: story-lstm
base_share: 0.25
analyzer: valence-bilstm
dropout: 0.1
epochs: 1
batch_tokens: 4096
learning_rate: 6.0e-3
muon_learning_rate: 2.0e-3
weight_decay: 0.08
warmup: 0.02
validations: 4
max_validation_stories: 1871
checkpoint_every: 100
