# storygen train valence-bilstm --output runs/valence-bilstm \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: bilstm-valence
language_model: story-lstm
analyzer: valence-roberta
max_analyzed_stories: 24576
dropout: 0.2
epochs: 3
batch_tokens: 2048
learning_rate: 4.0e-3
weight_decay: 0.03
validations: 3
max_validation_stories: 1000
checkpoint_every: 200
