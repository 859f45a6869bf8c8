# %% [markdown]
# # 22.4 The sinusoidal encoding
#
# Attention sees a bag of words, so we have to stamp each word with its position. The stamp will be a vector, $\mathrm{PE}(p)$, for the positions $p = 0, 1, 2, \dots$
#
# The original transformer of 2017 filled that vector with sines and cosines. Why would anyone write a whole number that way?
#
# **You will** arrive at that encoding by mending simpler ones, write it, and prove that moving along the sentence is a rotation.
#
# **Time:** about 65 minutes.

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
# ## Three first tries
#
# - **The number $p$ itself.** An embedding's entries are seldom much larger than 1. At position 5,000 the stamp would drown the word.
# - **The fraction $p/L$**, in a text of $L$ words. That stays small, but "the next word" is now 0.1 away in a sentence and 0.0001 away in a book.
# - **The binary digits of $p$**, one in each channel. These stay small, do not depend on the length, and give each position its own pattern.
#
# Binary looks promising. But a model will want to find "the word before me" in the same way everywhere, so all steps should be alike. Are they?

# %% tags=["figure"]
from posenc_lib import plots

bits = np.arange(32)[:, None] >> np.arange(5) & 1
fig, (digits, steps) = plots.figure("Binary uses fast and slow channels together, but its steps are uneven", 2, 1, size=(8, 3.6), sharex=True)
plots.heatmap(digits, bits.T, xlabel="", ylabel="digit (yellow is 1)")
steps.bar(np.arange(31) + 0.5, np.linalg.norm(np.diff(bits, axis=0), axis=1), width=0.6)
steps.set(xlabel="position", ylabel="distance to\nthe next position")
plots.show(fig)

# %% [markdown]
# From 14 to 15 one digit flips, and from 15 to 16 all five do. Still, there is an idea here to keep: **fast channels tell neighbours apart, and slow channels tell distant places apart**. We only need a digit that goes round smoothly instead of flipping.
#
# ## One clock
#
# That is a clock hand. Let it start at twelve and turn by $\omega$ radians for each position. The *frequency* $\omega$ is ours to choose. The tip of the hand is then at
#
# $$\big(\sin p\omega,\; \cos p\omega\big).$$
#
# We keep both coordinates. The sine alone takes each value twice in a turn, and hardly moves near its peaks. The two together stay on a circle, and travel round it in equal steps.
#
# Move the slider. Can you find a frequency that keeps neighbours well apart, and also never comes back near the start?

# %% tags=["figure"]
from posenc_lib import plots


def draw_clock(frequency=0.5):
    p = np.arange(41)
    sin, cos = np.sin(frequency * p), np.cos(frequency * p)
    fig, (face, gaps) = plots.figure(f"At frequency {frequency:g}, the hand goes round once every {2 * np.pi / frequency:.1f} positions", 1, 2, width_ratios=[1, 1.7])
    face.add_patch(plots.ring(1))
    face.scatter(sin, cos, c=p, cmap=plots.SEQUENTIAL, zorder=2)
    face.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), xlabel="sine", ylabel="cosine", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    gaps.plot(p, np.hypot(sin, cos - 1), color="0.8")
    gaps.scatter(p, np.hypot(sin, cos - 1), c=p, cmap=plots.SEQUENTIAL, zorder=2)
    gaps.set(xlabel="position", ylabel="distance from position 0", ylim=(-0.1, 2.1))
    return fig


plots.explore(draw_clock, frequency=[0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3])

# %% [markdown]
# There is none. A fast clock soon comes round again, and a slow one can barely tell a position from the next. A wall clock has the same trouble, and solves it with several hands.
#
# ## Many clocks
#
# A vector of width $d$ (`d_model` in code) has room for $d/2$ clocks, one in each **pair** of channels. As with digits, make each one slower than the last by the same factor, so that a few clocks cover every scale from a word to a book. Let the frequencies run from 1 down towards $1/\text{base}$, where the *base* is some large number. To get there in $d/2$ equal stages, each stage must multiply by $\text{base}^{-2/d}$. Pair $i$ is $i$ stages down:
#
# $$\omega_i = \text{base}^{-2i/d}, \qquad i = 0, 1, \dots, d/2-1 .$$
#
# The usual base is 10000, and that is what we use unless we say otherwise.

# %% [markdown] tags=["exercise:frequencies"]
# Most bugs in positional encodings are in this one line, so it is worth getting right by itself.

# %% tags=["answer:frequencies"]
def frequencies(d_model, base):
    ### BEGIN SOLUTION
    i = np.arange(d_model // 2)
    return base ** (-2 * i / d_model)
    ### END SOLUTION

# %% [markdown]
# A clock's *period*, $2\pi/\omega_i$, is the number of positions that it takes to go round once.

# %%
print("frequencies at d = 8:", posenc_lib.frequencies(8))
for d in [8, 512]:
    periods = 2 * np.pi / posenc_lib.frequencies(d)
    print(f"d = {d:3}: {len(periods):3} clocks, with periods from {periods[0]:.2f} to {periods[-1]:,.0f} positions")

# %% [markdown]
# Write the clocks' readings side by side, and you have the **sinusoidal encoding**:
#
# $$\mathrm{PE}(p, 2i) = \sin(p\,\omega_i), \qquad \mathrm{PE}(p, 2i+1) = \cos(p\,\omega_i) .$$
#
# Here it is at $d = 8$, with one row for each of the positions 0 to 5.

# %%
posenc_lib.sinusoidal(np.arange(6), 8)

# %% [markdown]
# Read down the columns. Column 0 is $\sin p$, and has nearly finished a whole wave. Column 2, ten times slower, has climbed to 0.479. Column 6 has only reached 0.005: it is there for texts of thousands of words.

# %% [markdown] tags=["exercise:sinusoidal"]
# Now write it. Loops are fine. The positions need not be $0, 1, 2, \dots$, because a model that is generating text asks only for those of its newest tokens.
#
# The width may also be odd. The formula stays as it is, and the columns just run out before the last cosine. For an odd width, `posenc_lib.frequencies(d_model, base=base)` includes the frequency of that last, lone sine.

# %% tags=["answer:sinusoidal"]
def sinusoidal(positions, d_model, base):
    ### BEGIN SOLUTION
    angles = np.outer(positions, base ** (-np.arange(0, d_model, 2) / d_model))
    out = np.empty((len(positions), d_model))
    out[:, 0::2] = np.sin(angles)
    out[:, 1::2] = np.cos(angles[:, : d_model // 2])
    return out
    ### END SOLUTION

# %% [markdown]
# Here is a wider one, laid on its side like the binary counter: each vertical slice is one position. **Predict** what a smaller base will do to the plain stripes at the bottom, and then try it.

# %% tags=["figure"]
from posenc_lib import plots


def draw_encoding(base=10000):
    periods = 2 * np.pi / posenc_lib.frequencies(64, base=base)
    fig, (ladder, table) = plots.figure(f"At base {base:,}, {(periods <= 200).sum()} of the 32 clocks go all the way round within 200 positions", 1, 2, size=(9, 3.8), width_ratios=[1, 3], sharey=True)
    plots.heatmap(table, posenc_lib.sinusoidal(np.arange(200), 64, base=base).T, xlabel="position", ylabel="", limits=(-1, 1), colorbar="value")
    ladder.semilogx(periods, np.arange(0, 64, 2) + 0.5, ".")
    ladder.axvline(200, color="0.6", linestyle="--")
    ladder.set(xlabel="period (dashed: 200)", ylabel="channel", xlim=(3, 1e7))
    return fig


plots.explore(draw_encoding, base=[10, 30, 100, 300, 1000, 3000, 10000, 100_000, 1_000_000])

# %% [markdown]
# It is the binary counter, made smooth. The base trades detail for reach. A small one puts every clock to work on a short text, but even the slowest soon comes round. A large one keeps clocks in reserve for long texts, and on short ones those hardly move.
#
# ## Equal steps
#
# Binary failed because its steps were uneven. Did we mend that?

# %%
for p in [0, 1, 2, 15, 1000, 123_456]:
    here, following = posenc_lib.sinusoidal([p, p + 1], 8)
    print(f"from {p:7,} to the next position: {np.linalg.norm(following - here):.4f}")

# %% [markdown] tags=["exercise:step-distance"]
# We did. Wherever clock $i$ points, one step turns it by $\omega_i$. Explain the number 0.9641 with a formula that has no position in it: find how far the tip of one hand moves, in a straight line, and then combine the clocks. Their speeds are `posenc_lib.frequencies(d_model, base=base)`.

# %% tags=["answer:step-distance"]
def step_distance(d_model, base):
    ### BEGIN SOLUTION
    chords = 2 * np.sin(posenc_lib.frequencies(d_model, base=base) / 2)
    return np.sqrt(np.sum(chords**2))
    ### END SOLUTION

# %% [markdown]
# ## A shift is a rotation
#
# Something stronger is true. To set a clock forward by three hours, you do not need to know what time it is. Likewise, going from $p$ to $p+k$ turns a hand by $k\omega$, whatever $p$ is. The angle-addition identities say so in coordinates:
#
# $$\sin\big((p+k)\,\omega\big) = \sin p\omega\,\cos k\omega + \cos p\omega\,\sin k\omega ,$$
#
# $$\cos\big((p+k)\,\omega\big) = \cos p\omega\,\cos k\omega - \sin p\omega\,\sin k\omega .$$
#
# On the right, $p$ appears only in the old pair, $\sin p\omega$ and $\cos p\omega$. So the new pair is a *linear* function of the old one, with coefficients that depend only on $k$. For all the clocks together,
#
# $$\mathrm{PE}(p+k) = M(k)\;\mathrm{PE}(p) .$$

# %% [markdown] tags=["exercise:shift-matrix"]
# Read a $2\times2$ block off the two identities, remembering that the sine comes first in each pair. No clock affects another, so $M(k)$ has one such block for each pair along its diagonal, and zeros elsewhere.

# %% tags=["answer:shift-matrix"]
def shift_matrix(k, d_model, base):
    ### BEGIN SOLUTION
    matrix = np.zeros((d_model, d_model))
    for i, omega in enumerate(posenc_lib.frequencies(d_model, base=base)):
        cos, sin = np.cos(k * omega), np.sin(k * omega)
        matrix[2 * i : 2 * i + 2, 2 * i : 2 * i + 2] = [[cos, sin], [-sin, cos]]
    return matrix
    ### END SOLUTION

# %% [markdown]
# One matrix should now serve at every position.

# %%
three_on = posenc_lib.shift_matrix(3, 8)

for p in [0, 7, 5000]:
    same = np.allclose(three_on @ posenc_lib.sinusoidal(p, 8), posenc_lib.sinusoidal(p + 3, 8))
    print(f"M(3) PE({p}) = PE({p + 3}): {same}")

# %% [markdown]
# This is the reason for the sines and cosines. Attention makes its queries by multiplying by a matrix, so it can learn $M(k)$. Take $M(-3)\,\mathrm{PE}(p)$ as the query and the encodings as the keys, and every position finds the one three before it.

# %% tags=["figure"]
from posenc_lib import plots

keys = posenc_lib.sinusoidal(np.arange(20), 64)
matrix = posenc_lib.shift_matrix(-3, 64)
weights = posenc_lib.attention(16 * keys @ matrix.T, keys, keys)[1]  # the 16 sharpens the softmax

fig, (left, right) = plots.figure("One fixed matrix makes every position look three back", 1, 2, size=(8.5, 3.6))
plots.heatmap(left, matrix[:12, :12], xlabel="channel in", ylabel="channel out", title="the first six blocks of M(−3), at d = 64", limits=(-1, 1), colorbar="matrix entry")
plots.heatmap(right, weights, xlabel="key position", ylabel="query position", title="attention weights", limits=(0, 1), colorbar="weight")
plots.show(fig)

# %% [markdown]
# The first three positions have nothing three back, and settle for the nearest thing, position 0.
#
# ## Does near mean similar?
#
# The dot product of two clock hands is the cosine of the angle between them. So $\mathrm{PE}(p)\cdot\mathrm{PE}(p+k)$, the *similarity* of two positions, depends only on how far apart they are. You will often read more than that:
#
# > **Claim.** The further apart two positions are, the less similar their encodings.
#
# **Predict:** at $d = 8$, which of the positions 1 to 6 is most similar to position 0?

# %%
first_seven = posenc_lib.sinusoidal(np.arange(7), 8)
for k, similarity in enumerate(first_seven @ first_seven[0]):
    print(f"PE(0) · PE({k}) = {similarity:.3f}")

# %% [markdown]
# Position 6, which beats even the next-door neighbour. Six steps are nearly $2\pi$ radians, so the fastest hand is almost back at twelve, and the other three have not gone far. Do more clocks help?

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("More clocks smooth the fall in similarity, but it still has ripples", 1, 3, size=(9, 3), sharey=True)
for ax, d in zip(axes, [8, 64, 512], strict=True):
    encodings = posenc_lib.sinusoidal(np.arange(201), d)
    curve = encodings @ encodings[0] / (d / 2)
    ax.plot(curve, linewidth=1.2)
    ax.set(xlabel="distance k", title=f"d = {d}: first rises at k = {np.argmax(np.diff(curve) > 0) + 1}")
axes[0].set_ylabel("similarity, as a share\nof that at k = 0")
plots.show(fig)

# %% [markdown]
# With many clocks, one coming round is outweighed by the others moving away. So at a realistic width the claim is a fair description of the trend. It is not a law.
#
# ## Each pair is one complex number
#
# A point that goes round a circle has a shorter name. By Euler's formula,
#
# $$e^{\mathrm{i}p\omega} = \cos p\omega + \mathrm{i}\sin p\omega ,$$
#
# where $\mathrm{i}$ is the imaginary unit (not the pair's number). Such a turning complex number is called a *phasor*. The encoding is $d/2$ phasors, with their imaginary parts in the even columns and their real parts in the odd ones.

# %%
phasors = posenc_lib.complex.sinusoidal(5, 4)  # position 5, four clocks

print("PE(5):          ", posenc_lib.sinusoidal(5, 8))
print("imaginary parts:", phasors.imag)
print("real parts:     ", phasors.real)

# %% [markdown]
# In this form the two identities, and the whole shift matrix, shrink to the rule for multiplying powers: $e^{\mathrm{i}(p+k)\omega} = e^{\mathrm{i}p\omega}\,e^{\mathrm{i}k\omega}$. To add positions, multiply their encodings.

# %%
print("position 5 times position 3:", phasors * posenc_lib.complex.sinusoidal(3, 4))
print("position 8:                 ", posenc_lib.complex.sinusoidal(8, 4))

# %% [markdown]
# Keep that in mind for [22.7](22_07_rope.ipynb), where it becomes a whole method.
#
# ## What to remember
#
# - The sinusoidal encoding is $d/2$ clocks. Pair $i$ holds the sine and cosine of $p\,\omega_i$, with $\omega_i = \text{base}^{-2i/d}$.
# - Fast clocks separate neighbours, and slow clocks separate distant positions. The base sets how slow the slowest is.
# - It has no parameters, stays between −1 and 1, and is defined at every position.
# - All steps have the same length, and a shift by $k$ is one matrix $M(k)$, wherever it starts.
# - Similarity tends to fall with distance, but not steadily.
#
# We have a stamp. How do we put it on a word without smudging the word? Next: [22.5 Adding position](22_05_adding_position.ipynb).
