# storygen train story-lstm --output runs/story-lstm \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: lstm-writer
control: none
dropout: 0.1
epochs: 1
batch_tokens: 4096
learning_rate: 6.0e-3
muon_learning_rate: 6.0e-3
weight_decay: 0.03
warmup: 0.02
validations: 2
max_validation_stories: 1871
checkpoint_every: 200
