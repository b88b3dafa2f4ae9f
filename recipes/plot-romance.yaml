# storygen train plot-romance --output runs/plot-romance \
#     --data romance_train.jsonl.gz romance_validation.jsonl.gz romance_test.jsonl.gz
task: plot
genre: romance
min_count: 10
embedding_size: 300
hidden_size: 128
dropout: 0.15
summary_events: 3
epochs: 6
min_steps: 300
max_epochs: 30
batch_tokens: 768
learning_rate: 6.0e-3
muon_learning_rate: 6.0e-3
weight_decay: 0.1
validations: 6
checkpoint_every: 100
