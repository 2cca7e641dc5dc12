"""What each construct of the language says of closed terms, and exactly where it has a value."""

from fractions import Fraction
from random import Random

import pytest
from core_tools import BEYOND, NO_VALUE, meaning, problem, shown
from fuzzing.inputs import Run
from reference import floating, mp

from lemmacheck.claims.lowering import values
from lemmacheck.claims.lowering.scalars import SCALARS


def table(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


LOGIC_AND_NUMBERS = """
    0.1 + 0.2 = 0.3 and 1e-3 = 1/1000 and 7/2 = 3.5
    -2^2 = -4 and 2^3^2 = 512 and 2^-2 = 1/4 and 1 - 2 - 3 = -4 and 8/4/2 = 1
    0^0 = 1 and 0^2 = 0 and 0^0.5 = 0 and (-2)^3 = -8 and (-2)^-2 = 1/4 and (-2)^(4/2) = 4
    8^(1/3) = 2 and sqrt(2)^2 = 2 and sqrt(8) = 2 * sqrt(2) and ((-3)^2)^(1/2) = 3
    (-1)^(sqrt(2)^2) = 1 and (sqrt(2)^2 - 2)^0 = 1
    log(e) = 1 and e^2 = exp(2) and log2(8) = 3 and log10(0.01) = -2 and exp(log(3)) = 3
    sin(pi) = 0 and cos(pi/3) = 1/2 and tan(pi/4) = 1 and sin(1)^2 + cos(1)^2 = 1
    gamma(5) = 24 and factorial(0) = 1 and floor(-1/2) = -1 and ceil(-1/2) = 0 and floor(sqrt(2)^2) = 2
    min(3, 1, 2) = 1 and max(3, 1, 2) = 3 and indicator(1 < 2) = 1 and indicator(false) = 0
    1 < 2 <= 2 != 3 > 0 and not 1 < 2 < 2
    false implies false implies false
    (true or false and false) and (false iff not true) and not (true iff false)
    (if 1 < 2 then 3 else 4) = 3 and (if 1 > 2 then true else false) iff false
    not (false and 1/0 = 1)
    true or 1/0 = 1
    false implies 1/0 = 1
    (if true then 1 else 1/0) = (if false then log(0) else 1)
    (if true then (x => x) else (x => 1/x))(0) = 0
    (x => x + 1)(2) = 3 and ((x, y) => x - y)(3, 1) = 2 and (x => y => x - y)(3)(1) = 2
    let f = x => 1/0; true
    1 < inf and -inf < 1 and -inf < inf and inf = inf and inf <= inf and inf != -inf and not inf < inf
    (if 1 < 2 then inf else 0) > 10^100 and (if 1 > 2 then inf else 0) + 1 = 1 and [1, 2] < inf
    10^10^10^10 > 0 and atan(1) = pi/4 and atan(-1) = -pi/4 and acos(-1) = pi
"""
DOMAINS = """
    0 in nat and not 0 in size and -1 in int and not -1 in nat and not 1/2 in int and pi in real
    1 in [1, 2] and not 1 in (1, 2] and not 2 in [1, 2) and 5 in [1, inf) and not 1 in [2, 1]
    not inf in real and not inf in [0, inf) and not -inf in int
    inf in [0, inf] and -inf in [-inf, 0) and not -inf in [0, inf] and not inf in 0..inf and 1 / inf = 0
    exists k in 0..1: 1/k = 1
    exists k in 0..30: 1/k = 1
    1 in {k in 0..1: 1/k = 1}
    not (exists k in 0..3: 1/k = 0) and not 0 in {k in 0..1: 1/k != 1} and (exists i, j in 0..30: 1/(i * j) = 1)
    3 in 1..3 and not 2.5 in 1..3 and 5 in 1..2^2 + 1 and 9 in 0..inf and not 1 in 1.5..3 and 2 in 1.5..2.5
    -1 in {-1, 1} and not 0 in {-1, 1} and 1/2 in {0.5}
    [1, 2] in (1..2)^2 and not [1, 2.5] in int^2 and [[0, 1]] in [0, 1]^(1, 2) and not [[0, 2]] in [0, 1]^(1, 2)
    [1/2, 1/2, 0] in simplex(3) and not [2, -1] in simplex(2) and not [1, 1] in simplex(2)
    2 in {k in 1..5: mod(k, 2) = 0} and not 2.5 in {k in 1..5: k < 3}
    (k => 2 * k) in 1..3 -> 2..6 and not (k => 2 * k) in 1..3 -> 2..5 and not (k => 1/k) in 0..3 -> real
    (forall k in 1..0: 1/0 = 1) and not (exists k in 1..0: true)
    (forall k in 1..40: k^2 >= k) and (exists k in 1..40: k^2 = 1600) and not (exists k in 1..40: k^2 = 1681)
    forall i in 1..20, j in 1..i: j <= i
    forall k in -20..20: k != 0 implies k / k = 1
    (forall x in {-1, 1}^3: abs(prod(x)) = 1) and (exists A in {0, 1}^(2, 2): det(A) = -1)
"""
ARRAYS = """
    [5, 6, 7][1] = 5 and [5, 6, 7][2..3] = [6, 7] and [5, 6, 7][2..3][1] = 6 and [5, 6][4/2] = 6
    let A = [[1, 2], [3, 4], [5, 6]]; A[3, 1] = 5 and A[2] = [3, 4] and A[2][1] = 3 and len(A) = 3
    let A = [[1, 2], [3, 4], [5, 6]]; A[2..3, 2] = [4, 6] and A[2..3] = [[3, 4], [5, 6]] and A[1, 1..2] = [1, 2]
    [i^2 for i in 0..2] = [0, 1, 4] and [i for i in 5..50][3] = 7 and len([i for i in 5..50]) = 46
    [[10 * i + j for j in 1..30] for i in 1..20][2, 3] = 23
    let x = [i for i in 1..30]; [x[31 - i] for i in 1..30][1] = 30 and sum(x[11..30]) = 410
    [1, 2] + 1 = [2, 3] and [1, 2] * [3, 4] = [3, 8] and 1 / [1, 2] = [1, 0.5] and [2, 3]^[3, 2] = [8, 9]
    2 * [[1, 2]] - [[1, 1]] = [[1, 3]] and [[2, 4]] / 2 = [[1, 2]] and relu([[-1, 2]]) = [[0, 2]]
    [1, 2] · [3, 4] = 11 and 2 ⋅ [1, 2] = [2, 4] and [1, 0, 0] × [0, 1, 0] = [0, 0, 1] and 2 × 3 · 4 = 24
    sum(|[1, -2]|) = 3 and max(|[1, -2]|) = 2 and indicator([1, 2] > 1) in {0}
    def step(t) = if t > 0 then 1 else 0; step([-1, 2]) = [0, 1] and step([[1], [0]]) = [[1], [0]]
    def clip(t, c) = if t > c then c else t; clip([1, 5], 2) = [1, 2] and clip([1, 5], [0, 9]) = [0, 5]
    def f(t) = if t = 0 then 0 else 1/t; f([0, 2]) = [0, 1/2] and sum(f([k - 1 for k in 1..20])) > 3
    (t => t * indicator(t > 0))([-1, 2]) = [0, 2] and (x => if x = 0 then x else x / norm(x))([0, 2]) = [0, 1]
    def box(x) = indicator(0 <= x <= 1); box([1/2, 2]) in {0}
    (if [1, 2] = [1, 3] then 1 else 0) = 0 and count(x >= 0 for x in {-1, 1}^2) = 1
    [1, 2] <= [1, 3] and not [1, 2] < [1, 3] and [1, 2] != [1, 3] and not [1, 2] != [1, 2] and [1, 1] = 1
    dot([1, 2], [3, 4]) = 11 and sum([1, 2, 4]) = 7 and prod([2, 3]) = 6 and mean([1, 2]) = 1.5
    norm([3, -4]) = 5 and norm([3, -4], 1) = 7 and norm([3, -4], inf) = 4 and norm([-2, 0], 3) = 2 and norm([-2]) = 2
    max([1, 3, 2]) = 3 and min([1, 3, 2]) = 1 and max([1, 3], 2) = [2, 3] and mean([[1, 2], [3, 6]]) = 3
    let x = [-i for i in 1..20]; max(x) = -1 and min(x) = -20 and norm(x, inf) = 20 and norm(x)^2 = 2870
    softmax([0, log(3)]) = [1/4, 3/4] and logsumexp([0, 0]) = log(2) and sum(softmax(ones(20))) = 1
    ones(2) = [1, 1] and zeros(1) = [0] and len(ones(10^9)) = 10^9 and eye(2) = [[1, 0], [0, 1]]
    let A = [[1, 2], [3, 4]]; A @ [1, 0] = [1, 3] and [1, 0] @ A = [1, 2] and A @ A = [[7, 10], [15, 22]]
    let A = [[1, 2], [3, 4]]; transpose(A)[1] = [1, 3] and trace(A) = 5 and det(A) = -2 and diag(A) = [1, 4]
    let A = [[1, 2], [3, 4]]; inv(A) = [[-2, 1], [1.5, -0.5]] and hadamard(A, A) = [[1, 4], [9, 16]]
    let A = [[1, -2], [3, 4]]; opnorm(A, 1) = 6 and opnorm(A, inf) = 7 and frobenius(A) = sqrt(30)
    let A = [[i * indicator(i <= j) for j in 1..5] for i in 1..5]; det(A) = 120 and A @ inv(A) = eye(5)
    let A = [[indicator(i + j = 7) for j in 1..6] for i in 1..6]; det(A) = -1 and rank(A) = 6 and A is orthogonal
    diag([1, 2]) = [[1, 0], [0, 2]] and outer([1, 2], [1, 0, 3])[2] = [2, 0, 6] and inv([[2]]) = [[0.5]]
    rank([[1, 2], [2, 4], [3, 6]]) = 1 and rank([[0]]) = 0 and rank([[sqrt(2), 2], [1, sqrt(2)]]) = 1
    opnorm([[0, -3], [2, 0]]) = 3 and opnorm([[3, 4]]) = 5 and opnorm([[1, 1], [0, 1]]) = (1 + sqrt(5)) / 2
    3.14 < opnorm([[pi, 0], [0, 1]]) < 3.15
    let A = [[0, log(3)], [0, 0]]; softmax_rows(A)[1] = [1/4, 3/4] and softmax_cols(A)[1] = [1/2, 3/4]
    [[1, 2], [2, 1]] is symmetric and not [[1, 2], [2, 1]] is psd and not [[1, 1], [0, 1]] is psd
    [[1, 1], [1, 1]] is psd and not [[0, 1], [1, 5]] is psd and not [[1, 1], [1, 1]] is invertible
    [[0.6, 0.8], [-0.8, 0.6]] is orthogonal and not [[2, 0], [0, 0.5]] is orthogonal
    ones(1, 2) = [[1, 1]] and zeros(2, 1) = [[0], [0]] and unit(3, 2) = [0, 1, 0] and unit(30, 2)[2] = 1
    concat([1, 2], 3, [4]) = [1, 2, 3, 4] and concat(ones(20), 2 * ones(20))[21] = 2 and len(concat(1)) = 1
    vstack([[1, 2]], [3, 4]) = [[1, 2], [3, 4]] and hstack([[1], [2]], [3, 4], eye(2)) = [[1, 3, 1, 0], [2, 4, 0, 1]]
    flatten([[1, 2, 3], [4, 5, 6]]) = [1, 2, 3, 4, 5, 6] and flatten(eye(20))[22] = 1 and sum(flatten(eye(20))) = 20
    argmax([1, 3, 3]) = 2 and argmin([2, 1, 1]) = 2 and argmax([-(k - 20)^2 for k in 1..30]) = 20 and argmin([4]) = 1
    hardmax([1, 3, 3]) = [0, 1/2, 1/2] and hardmax(ones(20))[7] = 1/20
    hardmax_rows([[1, 2], [1, 1]]) = [[0, 1], [1/2, 1/2]] and hardmax_cols([[1, 2], [1, 1]]) = [[1/2, 1], [1/2, 0]]
    let A = [[1, 2], [3, 4], [5, 6]]; A[:, 2] = [2, 4, 6] and A[2, :] = [3, 4] and A[2..3, :] = A[2..3] and A[:, :] = A
    let A = [[1, 2], [3, 4], [5, 6]]; A[[3, 1]] = [[5, 6], [1, 2]] and A[1..2, [2, 1]] = [[2, 1], [4, 3]]
    [5, 6, 7][[2, 3, 1]] = [6, 7, 5] and [k^2 for k in 1..30][[31 - k for k in 1..30]][1] = 900
    [2, 3, 1] in permutations(3) and not [1, 1] in permutations(2) and count(true for s in permutations(4)) = 24
    let A = [[1, 2], [3, 4]]; A^T = [[1, 3], [2, 4]] and Aᵀ[1] = [1, 3] and A^T[1, 2] = 3 and ((2 * A)ᵀ)ᵀ = 2 * A
    let u = [1, 2]; let A = [[0, 1], [0, 0]]; u^T @ u = 5 and uᵀ @ A @ u = 2 and u @ [3, 4]^T = [[3, 4], [6, 8]]
    let u = [1, 2]; (2 * u^T - u^T / 2)^T = 1.5 * u and relu(-u^T) = 0 and norm(u^T)^2 = 5 and (u^T)[2] = 2
    let u = [1, 2]; u @ softmax(0 * u^T) = [[1/2, 1/2], [1, 1]]
    let u = [1, 2]; vstack(u^T, u) = [u, u] and hstack(u^T, u^T)[1, 3] = 1
    let T = 3; let xᵀ = 5; 2^T = 8 and xᵀ = 5 and [1, 2]ᵀ @ [1, 1] = T
    let A = [[1, 1], [0, 1]]; A^0 = eye(2) and A^3 = [[1, 3], [0, 1]] and matrix_power(A, 40)[1, 2] = 40
    let A = [[1, 1], [0, 1]]; A^-1 = inv(A) and A^(-30) = [[1, -30], [0, 1]] and A^T^2 = [[1, 0], [2, 1]]
    let A = [[1, 1], [0, 1]]; forall k in -20..20: (A^k)[1, 2] = k
    matrix_product([[1, k], [0, 2]] for k in 1..2) = [[1, 4], [0, 4]]
    matrix_product(0 * eye(2) for k in 1..0) = eye(2)
    matrix_product([[k, 0], [1, 1]] for k in 2..30 if k < 4) = [[6, 0], [4, 1]]
    let W = [[[1, 2]], [[3, 4]]]; W[2] = [[3, 4]] and W[2, 1, 1] = 3 and len(W) = 2 and (2 * W)[1, 1] = [2, 4]
    [k * eye(2) for k in 1..30][7] = 7 * eye(2) and [eye(2), eye(2)] in ([0, 1]^(2, 2))^2
    not [2 * eye(2)] in ([0, 1]^(2, 2))^1
    [[1, 0], [1/2, 1/2], [0, 1]] in simplex(2)^3 and not [[1, 1], [0, 0]] in simplex(2)^2 and [[1, 2]] in (nat^2)^1
"""
BINDERS = """
    sum(k for k in 5..2) = 0 and prod(k for k in 5..2) = 1 and count(true for k in 1..0) = 0
    sum(1/0 for k in 1..0) = 0
    sum(k for k in 1..4) = 10 and sum(k for k in 1..100) = 5050 and prod(k for k in 1..20) = factorial(20)
    sum(k for k in 0.5..3.5) = 6 and sum(k for k in 0.5..30.5) = 465
    sum(1/k for k in -2..2 if k != 0) = 0 and sum(1/k for k in -20..20 if k != 0) = 0
    prod(k for k in 0..3 if k > 0) = 6 and prod(k for k in 0..30 if 0 < k < 4) = 6
    sum(i * j for i in 1..3 for j in 1..i) = 25 and count(i < j for i in 1..20 for j in 1..20) = 190
    sum(x for x in {1, 2, 2, 4/2, 0.5}) = 3.5 and count(true for x in {sqrt(2)^2, 2}) = 1
    sum(k for k in {k in 1..40: k > 38}) = 79 and count(sum(x) = 0 for x in {-1, 1}^4) = 6
    sum([k, 1] for k in 1..3) = [6, 3] and sum([k, 1] for k in 1..30) = [465, 30] and sum([k, 1] for k in 1..0) = 0
    max(-k for k in 1..3) = -1 and min(k for k in 2..30) = 2
    sup(-k for k in 1..30) = -1 and inf(k for k in {2, 3}) = 2
    max(-k for k in 1..5 if k > 2) = -3 and min(k for k in 1..50 if k > 20) = 21
    max(1/k for k in -1..1 if k != 0) = 1
    max(i - j for i in 1..2 for j in 3..30) = -1 and max(j for i in 1..3 for j in 3..i) = 3
    sup(k for k in 1..30 if k < 7) < inf
    sum(k[1] * k[2]^2 for k in (1..20)^2) = 210 * 2870 and count(sum(s) = 1 for s in {-1, 1, 1}^9) = 126
    count(true for s in permutations(5)) = 120 and sum(k for k in (-1..18)^2) = [3400, 3400]
    count(det(A) = 0 for A in (0..4)^(2, 2)) = 113 and sum(1 for k in (1..0)^20) = 0
"""
NAMES_AND_RECURSION = """
    def e = 2; e^2 = 4
    def gamma(x) = x + 1; gamma(-1) = 0
    def abs(x) = 0; abs(-2) = 0 and |-2| = 2
    def twice(f, x) = f(f(x)); twice(x => x^2, 3) = 81 and twice(abs, -1) = 1
    def area(r) = pi * r^2; let pi = 3; area(1) > pi
    def c = 1; def f(x) = x + c; let c = 5; f(c) = 6
    let k = 7; sum(k for k in 1..k) = 28 and sum(sum(k for k in 1..k) for k in 1..20) = 1540
    let y = 1; let f = x => x + y; sum(f(y) for y in 1..20) = 230
    def total(f) = sum(f(k) for k in 1..20); sum(total(j => k) for k in 1..20) = 4200
    let d = 1; take d = d; let e = d + 1; exists d in 1..2: e = 2
    def f(n) = if n = 0 then 1 else n * f(n - 1); f(0) = 1 and f(5) = 120
    def fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2); fib(30) = 832040 and fib(-1/2) = -1/2
    def gcd(a, b) = if b = 0 then a else gcd(b, mod(a, b)); gcd(12, 18) = 6
    def is_even(n) = n = 0 or (n > 1 and is_even(n - 2)); is_even(6) and not is_even(7)
    def f(n) = 1 + sum(f(j) for j in 0..n - 1); f(4) = 16
    def f(n) = 1 + sum(f(j) for j in 0..3 if j < n); f(3) = 8
    def turn(k, x) = if k = 0 then x else turn(k - 1, [x[2], -x[1]]); turn(3, [1, 2]) = [-2, 1]
    def orbit(f, k, x) = if k = 0 then x else orbit(f, k - 1, f(x)); orbit(x => x / 2, 3, 1) = 1/8
    def halvings(x, fuel) = if x <= 1 then 0 else 1 + halvings(x / 2, fuel - 1); halvings(5, 10) = 3
    def up(k, n) = if k = 3 then n else up(k + 1, floor(n / 2)); up(0, 40) = 5
    def at(g, x) = g(x); def f(n) = if n = 0 then 0 else 2 + at(f, n - 1); f(3) = 6
    def f(n) = if n <= 0 then 1 else f(n - 1); f(1.5) = 1
    def f(n) = if n = 3 then 1 else f(n + 1); f(0) = 1
    def halvings(x, fuel) = if x <= 1 then 0 else 1 + halvings(x / 2, fuel - 1); halvings(5, 2) = 3
    def back(l, L) = if l >= L then 1 else 2 * back(l + 1, L); back(1, 3) = 4 and back(-2, -1) = 2 and back(5, 3) = 1
    def rest(x, i) = if i > len(x) then 0 else x[i] + rest(x, i + 1); rest([1, 2, 4], 2) = 6
    def between(i, j) = if i >= j then 0 else 1 + between(i + 1, j - 1); between(-3, 4) = 4
    def triangle(k) = if k < 0 then 0 else triangle(k - 1) + k; triangle(2) = 3 and triangle(40) = 820
    def f(k) = if k <= 0 then 1 else k * f(k - 2); f(5) = 15 and f(6) = 48 and f(31) = 31 * f(29)
    def f(k) = if k = -2 then 0 else 1 + f(k - 1); f(3) = 5
    def f(k) = if k != 0 then 1 else 1 + f(k - 2); f(0) = 2
    def f(k) = if k = 0 then f(k - 1) + 1 else if k = 4 then 7 else 0; f(0) = 1
    def f(k) = if k = 3 then f(k + 5) + 1 else 0; f(3) = 1 and f(9) = 0
    def euler(t, x) = if t >= 1 then x else euler(t + 0.25, 2 * x); euler(0, 1) = 16
    def steps(n) = if n = 1 then 0 else 1 + steps(if mod(n, 2) = 0 then n / 2 else 3 * n + 1); steps(6) = 8
    let y = log(0); let z = y + 1; (false implies z > 0) and (if 1 < 2 then 1 else y) = 1
"""
DERIVATIVES = """
    deriv(x => x^3, 2) = 12 and deriv(x => x^3, 2, 2) = 12 and deriv(x => x^3, 2, 0) = 8 and deriv(x => x^3, 0, 3) = 6
    deriv(sin, 0) = 1 and deriv(log, 2) = 1/2 and deriv(sqrt, 4) = 1/4
    deriv(sigmoid, 0) = 1/4 and deriv(tanh, 0) = 1
    deriv(relu, 1) = 1 and deriv(relu, -1) = 0 and deriv(abs, -1) = -1 and deriv(floor, 1/2) = 0
    deriv(x => x^x, 1) = 1 and deriv(x => 1/x, -1) = -1 and deriv(x => x^0, 0) = 0
    deriv(x => deriv(y => x * y^2, x), 3) = 12 and deriv(t => [t, t^2], 3) = [1, 6]
    deriv(x => sum(x^k for k in 1..20), 1) = 210 and deriv(x => prod(x + k for k in 0..19), 0) = factorial(19)
    def p(k, x) = if k = 0 then 1 else x * p(k - 1, x); deriv(x => p(3, x), 2) = 12
    grad(x => x[1]^2 * x[2], [1, 3]) = [6, 1] and hessian(x => x[1]^2 * x[2], [1, 3]) = [[6, 2], [2, 0]]
    jacobian(x => [x[1] * x[2], x[2], 1], [2, 3]) = [[3, 2], [0, 1], [0, 0]]
    grad(logsumexp, [0, log(3)]) = [1/4, 3/4] and grad(x => norm(x)^2, [0, 0]) = 0 and grad(max, [1, 2]) = [0, 1]
    grad(x => norm(x)^2, [i for i in 1..20])[7] = 14
"""
PROPERTIES = """
    (k => k^2) is increasing on 0..5 and not (k => k^2) is increasing on -1..5 and (k => -k) is decreasing on 0..5
    (k => 1) is increasing on 0..5 and not (k => 1) is strictly_increasing on 0..5
    (k => 1/k) is strictly_decreasing on 1..5 and not (k => max(-k, -3)) is strictly_decreasing on 1..5
    (k => k^2) is injective on 0..3 and not (k => k^2) is injective on -1..3
    (k => k^2) is even on -3..3 and (k => k^3) is odd on -3..3 and not (k => k + 1) is odd on -3..3
    (k => k^2) is lipschitz(5) on 0..3 and not (k => k^2) is lipschitz(4.9) on 0..3
    abs is differentiable_at(1) and abs is differentiable(0)
"""
TRUTHS = table(LOGIC_AND_NUMBERS + DOMAINS + ARRAYS + BINDERS + NAMES_AND_RECURSION + DERIVATIVES + PROPERTIES)

WITHOUT_VALUE = """
    1/0 = 1/0
    0 * (1/0) = 0
    indicator(true) * log(0) = 0
    indicator(1/0 > 1) * 2 = 0
    1 / indicator(false) = 0
    0/0 = 0
    1 / (sqrt(2)^2 - 2) > 0
    1 / sin(pi) > 0
    exp(log(-1)) = -1
    sqrt(-1)^2 = -1
    (-1)^pi < 2
    0^-1 = 0
    0^-0.5 = 0
    (0^-1)^-1 = 0
    (1/0)^0 = 1
    1^(1/0) = 1
    tan(pi/2) > 0
    1/0 = 1 or true
    1/0 = 1 and false
    true and 1/0 = 1
    false or 1/0 = 1
    false iff 1/0 = 1
    1 < 0 < 1/0
    (if 1/0 = 1 then 1 else 1) = 1
    (if true then 1/0 else 1) = 1
    (if false then (x => x) else (x => 1/x))(0) = 0
    (x => 1)(1/0) = 1
    def one(x) = 1; one(1/0) = 1
    def f(x) = 1/x; (false implies f(0) = 1) and f(0) = f(0)
    let unused = 1/0; true
    let unused = [1, 1/0]; true
    1 in [0, 1/0]
    1 in {1, 1/0}
    unit(2, 3) = 0
    [1, 2][[1, 3]] = 1
    [1, 2][[1, 1.5]] = 1
    [[1, 1], [1, 1]]^-1 = 0
    matrix_product([[1/k]] for k in 0..30) = 0
    [1, 2][0] = 1
    [1, 2][3] = 1
    [1, 2][1.5] = 1
    [[1, 2]][2, 1] = 1
    [1, 1/0][1] = 1
    len(1 / [1, 0]) = 2
    len([1/i for i in 0..30]) = 31
    sum([1, 2][1..3]) = 3
    sum([1, 2][0..1]) = 1
    sum(ones(1.5)) = 1
    inv([[1, 2], [2, 4]])[1, 1] = 0
    inv(outer(ones(5), ones(5)))[1, 1] = 0
    sum(1/k for k in 0..3) > 0
    sum(1/k for k in 0..30) > 0
    sum(k for k in 0..3 if 1/k > 0) > 0
    max(k for k in 1..0) = 0
    min(k for k in 1..3 if k > 3) = 0
    max(k for k in 1..30 if k > 30) = 0
    def f(n) = if n = 0 then 1 else f(n - 1); f(-1) = 1
    def f(n) = if n = 0 then 1 else f(n - 2); f(3) = 1
    def f(n) = if n = 3 then 1 else f(n + 1); f(4) = 1
    def f(n) = if n < 0 then 1/0 else f(n - 1); f(3) = 1
    exists k in 0..3: k / 0 = 1
    exists k in -3..0: log(k) = 1
    let y = log(0); 1 < 2 implies y > 0
    sum(ones(-1)) = 0
    factorial(-1) = 0
    (if 1 < sqrt(3) then inf else 0) - (if 1 < sqrt(2) then inf else 0) = 0
    def f(n) = if n = 0 then 1/0 else 0 * f(n - 1); f(3) = 0
    deriv(x => x, 0, -1) = 0
    sin is differentiable(-1)
    (k => 1/k) is decreasing on 0..3
    (k => k^2) is even on 0..3
"""
#: A mathematician might give these a value.
BEYOND_THE_LANGUAGE = """
    (if sqrt(2) < 2 then inf else 0) + 1 > 0
    (-8)^(1/3) = -2
    sum([1, 2][2..1]) = 0
    sum([i for i in 1..0]) = 0
    sum(ones(0)) = 0
    norm([1, 1], 1/2) = 4
    sup(k for k in 1..0) < inf
    inf(j for i in 1..2 for j in 3..i) > 0
    factorial(1/2) > 0
    2 * indicator(0 > 0) * log(0) = 0
    log(0) * indicator(false) = 0
    indicator(0 != 0) / 0 = 0
    binomial(3, 1/2) > 0
    def f(x) = if x < 1 then 0 else f(x + 1); f(1) = 0
    exists k in 0..30: sum(ones(k)) = 5
    (k => sum(ones(k))) in 0..3 -> nat
"""


@pytest.mark.parametrize("text", TRUTHS)
def test_true(text):
    assert meaning(text) is True


@pytest.mark.parametrize("text", table(WITHOUT_VALUE))
def test_no_value(text):
    assert meaning(text) == NO_VALUE


@pytest.mark.parametrize("text", table(BEYOND_THE_LANGUAGE))
def test_a_limit_of_the_language_is_no_fault(text):
    assert meaning(text) == BEYOND


def test_the_independent_interpreter_agrees():
    results = {text: Run(problem(shown(text)), Random(0)) for text in TRUTHS}
    verdicts = {text: run.stages[-1].result for text, run in results.items() if run.complete or run.is_clear}
    assert {text: found for text, found in verdicts.items() if found not in (True, None)} == {}
    assert list(verdicts.values()).count(True) > 0.7 * len(TRUTHS)


def test_writing_out_small_ranges_changes_no_meaning(monkeypatch):
    monkeypatch.setattr(values, "UNROLL", 0)
    expected = dict.fromkeys(TRUTHS, True) | dict.fromkeys(table(WITHOUT_VALUE), NO_VALUE)
    decided = {text: found for text in expected if (found := meaning(text)) is not None}
    assert decided.items() <= expected.items()
    assert len(decided) > 0.8 * len(expected)


@pytest.mark.parametrize("text", ["floor(10^10^10^10 / 3) = 7", "sum(ones(10^9)) = 5", "mod(factorial(10^9), 7) = 0"])
def test_huge_terms_are_not_computed(text):
    assert meaning(text) is None


def _whole(*numbers):
    return all(x == int(x) for x in numbers)


def _sigmoid(x):
    return 1 / (1 + mp.exp(-x))


#: For each built-in, its value by mpmath, or None where it has none.
REFERENCE = {
    **{name: getattr(mp, name) for name in ("floor", "ceil", "sign", "exp", "erf", "erfc")},
    **{name: getattr(mp, name) for name in ("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh")},
    "abs": abs,
    "sqrt": lambda x: mp.sqrt(x) if x >= 0 else None,
    "log": lambda x: mp.log(x) if x > 0 else None,
    "log2": lambda x: mp.log(x, 2) if x > 0 else None,
    "log10": lambda x: mp.log10(x) if x > 0 else None,
    "asin": lambda x: mp.asin(x) if abs(x) <= 1 else None,
    "acos": lambda x: mp.acos(x) if abs(x) <= 1 else None,
    "atanh": lambda x: mp.atanh(x) if abs(x) < 1 else None,
    "gamma": lambda x: None if x <= 0 and _whole(x) else mp.gamma(x),
    "factorial": lambda x: mp.factorial(x) if x >= 0 and _whole(x) else None,
    "binomial": lambda n, k: (mp.binomial(n, k) if k >= 0 else 0) if _whole(k) else None,
    "mod": lambda a, b: a % b if b else None,
    "relu": lambda x: max(x, 0),
    "leaky_relu": lambda x, slope: x if x > 0 else slope * x,
    "elu": lambda x: x if x > 0 else mp.expm1(x),
    "sigmoid": _sigmoid,
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "silu": lambda x: x * _sigmoid(x),
    "gelu": lambda x: x * mp.ncdf(x),
    "normal_cdf": mp.ncdf,
    "normal_pdf": mp.npdf,
}
POINTS = [Fraction(x) for x in ("-2", "-3/2", "-1", "-1/4", "0", "1/2", "1", "4")]


@pytest.mark.parametrize("name", [*SCALARS, "binomial"])
def test_scalar_function(name):
    seconds = (
        [()] if name in SCALARS and SCALARS[name].arity == 1 else [(Fraction(y),) for y in ("-2", "0", "1/2", "2")]
    )
    for arguments in ((x, *rest) for x in POINTS for rest in seconds):
        expected = REFERENCE[name](*map(floating, arguments))
        call, rounded = f"{name}({', '.join(map(str, arguments))})", int(mp.nint((expected or 0) * mp.mpf(10**20)))
        assert meaning(f"abs(10^20 * {call} - ({rounded})) < 1") in (
            (NO_VALUE, BEYOND) if expected is None else [True]
        ), call
