# %% [markdown]
# # Positional encoding in transformers
#
# To attention, "dog bites man" and "man bites dog" are the same three words. This course is about how a transformer is told which came first. You need NumPy and dot products, and nothing else.
#
# **Begin with [22.3 Attention without position](22_03_no_position.ipynb).** Run a cell with Shift+Enter. Each exercise has a check below it, which tries to name your mistake if there is one. The code of each figure is folded to one line: run it like any other cell, or click it to read it.
#
# | Notebook | The question | Minutes |
# |:--|:--|--:|
# | [22.3 Attention without position](22_03_no_position.ipynb) | Why can attention not see order? | 50 |
# | [22.4 The sinusoidal encoding](22_04_sinusoidal.ipynb) | How do you write a position with waves? | 65 |
# | [22.5 Adding position](22_05_adding_position.ipynb) | Does adding it spoil the word? | 55 |
# | [22.6 Learned positions](22_06_learned.ipynb) | Why not just learn a table? | 45 |
# | [22.7 Rotary position embedding](22_07_rope.ipynb) | Can a score depend on the offset alone? | 70 |
# | [22.8 Comparing the schemes](22_08_comparing.ipynb) | Which of them work past their training length? | 55 |
# | [22.9 Takeaways](22_09_takeaways.ipynb) | What has stuck? | 35 |
# | [22.10 Exercises](22_10_exercises.ipynb) | Six problems, from clocks to odd widths | 90 |
# | [Lab A: Complex attention](lab_a_complex_attention.ipynb) | How do you mask a complex score? | 100 |
# | [Lab B: The bug clinic](lab_b_bug_clinic.ipynb) | Can you repair the faults that real projects had? | 80 |
# | [Lab C: Long context](lab_c_long_context.ipynb) | How is RoPE stretched, and does it help? | 90 |
# | [Lab D: Real models](lab_d_real_models.ipynb) | Will a real language model run on your RoPE? | 60 |
#
# Take the sections in order. The labs follow them, in any order.
#
# ## Your progress
#
# This is what the checks said when you last saved each notebook. Run the cell to bring it up to date.

# %%
from autograder.studying.progress import progress

progress()

# %% [markdown]
# In a terminal (File > New > Terminal), `posenc check` runs your saved notebooks afresh and scores them. `posenc reset 22.7` gives you a clean copy of one, and keeps your old one.
