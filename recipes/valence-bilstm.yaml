# storygen train valence-bilstm --output runs/valence-bilstm \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: bilstm-valence
embeddings: story-lstm
analyzer: valence-roberta
max_analyzed_stories: 24576
hidden_size: 128
dropout: 0.3
epochs: 4
batch_tokens: 2048
learning_rate: 3.0e-3
weight_decay: 0.03
validations: 6
max_validation_stories: 1000
checkpoint_every: 200
