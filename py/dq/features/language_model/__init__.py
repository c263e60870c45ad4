"""Has a language model translate sentences into rules. The model proposes, and only the warehouse judges.

prompt.py      everything that the model is told
answer.py      the form of its answer, and the rules that an answer stands for
client.py      the OpenAI-compatible protocol
translator.py  the steps: ask, check, try, and allow one repair
"""
