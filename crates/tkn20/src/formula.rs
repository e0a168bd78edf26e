//! A policy as a ciphertext holds it: numbered leaves, joined by gates.

use zeroize::Zeroizing;

use crate::curve::Fr;
use crate::hashes::{self, Xof};
use crate::wire::{Element, MAX_FIELD_BYTES, Reader, Writer};
use crate::{Error, Leaf, MAX_LEAVES, Policy, WILDCARD_LABEL};

/// With `n` gates, wires `0..=n` are the leaves and wire `2n` is the root. The gates always form one tree.
pub struct Formula {
    pub inputs: Vec<Input>,
    gates: Vec<Gate>,
}

pub struct Input {
    pub leaf: Leaf,
    /// Always the hash of `leaf.value`.
    pub x: Fr,
    /// How many earlier leaves have the same label.
    pub slot: usize,
}

/// A part of the encryption's secret 2-vector.
pub type Share = Zeroizing<[Fr; 2]>;

struct Gate {
    is_or: bool,
    inputs: [usize; 2],
    output: usize,
}

impl Formula {
    pub fn new(policy: &Policy) -> Result<Self, Error> {
        // Counted without recursion, since the depth is not yet known to be small.
        let (mut pending, mut gate_count) = (vec![policy], 0);
        while let Some(node) = pending.pop() {
            if let Policy::And(left, right) | Policy::Or(left, right) = node {
                gate_count += 1;
                check_leaf_count(gate_count + 1)?;
                pending.extend([&**left, &**right]);
            }
        }
        let (mut leaves, mut gates) = (Vec::new(), Vec::new());
        flatten(policy, gate_count, &mut leaves, &mut gates);
        let formula = Self::from_parts(leaves, gates)?;
        Error::check_limit(formula.encoded_len(), MAX_FIELD_BYTES, "bytes in an encoded policy")?;
        Ok(formula)
    }

    pub fn read(reader: &mut Reader) -> Result<Self, Error> {
        let gates = reader.nested(read_gates)?;
        reader.expect_count(gates.len() + 1, "its policy has the wrong number of leaves")?;
        let (mut leaves, mut scalars) = (Vec::new(), Vec::<Fr>::new());
        for _ in 0..=gates.len() {
            reader.nested(|leaf| {
                let (label, value) = (leaf.text()?.to_owned(), leaf.text()?.to_owned());
                scalars.push(leaf.nested(Reader::element)?);
                leaves.push(Leaf { label, value, positive: leaf.flag()? });
                Ok(())
            })?;
        }
        let formula = Self::from_parts(leaves, gates)?;
        reader.require(formula.is_tree(), "its policy's gates do not form a tree")?;
        let honest = formula.inputs.iter().map(|input| input.x).eq(scalars);
        reader.require(honest, "its policy shows one value and enforces another")?;
        Ok(formula)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.nested(|out| {
            out.count(self.gates.len());
            for Gate { is_or, inputs: [left, right], output } in &self.gates {
                out.push(u8::from(*is_or));
                [left, right, output].into_iter().for_each(|wire| out.count(*wire));
            }
        });
        out.count(self.inputs.len());
        for Input { leaf, x, .. } in &self.inputs {
            out.nested(|out| {
                out.field(leaf.label.as_bytes());
                out.field(leaf.value.as_bytes());
                out.nested(|out| x.encode(out));
                out.push(leaf.positive.into());
            });
        }
    }

    pub fn slots(&self) -> usize {
        self.inputs.iter().map(|input| input.slot + 1).max().unwrap_or(1)
    }

    pub fn to_policy(&self) -> Policy {
        self.fold(self.root(), &|index| Policy::Leaf(self.inputs[index].leaf.clone()), &|is_or, left, right| {
            (if is_or { Policy::Or } else { Policy::And })(Box::new(left), Box::new(right))
        })
    }

    /// The leaves that satisfy the formula at the least cost. `cost` is `None` for a leaf that does not hold.
    pub fn cheapest_leaves(&self, cost: impl Fn(&Input) -> Option<usize>) -> Option<Vec<usize>> {
        let leaf = |index| Some((cost(&self.inputs[index])?, vec![index]));
        let choice = self.fold(self.root(), &leaf, &|is_or, left, right| match (left, right) {
            (Some(left), Some(right)) if is_or => Some(left.min(right)),
            (Some(left), Some(right)) => Some((left.0 + right.0, [left.1, right.1].concat())),
            (left, right) => left.or(right).filter(|_| is_or),
        });
        choice.map(|(_, leaves)| leaves)
    }

    /// Shares `secret` under "this formula AND the wildcard leaf": one share for each leaf, the wildcard's last.
    /// The shares of a satisfying set add up to `secret`; those of any other set say nothing about it.
    pub fn share(&self, secret: &Share, random: &mut Xof) -> Vec<Share> {
        let [mine, wildcard] = split(secret, random);
        let mut shares = vec![wildcard; self.inputs.len() + 1];
        self.share_from(self.root(), mine, random, &mut shares);
        shares
    }

    fn share_from(&self, wire: usize, share: Share, random: &mut Xof, shares: &mut [Share]) {
        let Some(gate) = self.gate(wire) else {
            shares[wire] = share;
            return;
        };
        let parts = if gate.is_or { [share.clone(), share] } else { split(&share, random) };
        for (input, part) in gate.inputs.into_iter().zip(parts) {
            self.share_from(input, part, random, shares);
        }
    }

    fn from_parts(leaves: Vec<Leaf>, gates: Vec<Gate>) -> Result<Self, Error> {
        let mut inputs: Vec<Input> = Vec::with_capacity(leaves.len());
        for leaf in leaves {
            if leaf.label == WILDCARD_LABEL {
                return Err(Error::Malformed { what: "policy", why: "it names the scheme's reserved label" });
            }
            let slot = inputs.iter().filter(|earlier| earlier.leaf.label == leaf.label).count();
            inputs.push(Input { x: hashes::value(&leaf.value), leaf, slot });
        }
        Ok(Self { inputs, gates })
    }

    fn encoded_len(&self) -> usize {
        let leaves = self.inputs.iter().map(|Input { leaf, .. }| 9 + Fr::BYTES + leaf.label.len() + leaf.value.len());
        6 + 7 * self.gates.len() + leaves.sum::<usize>()
    }

    fn is_tree(&self) -> bool {
        let has_parent = |wire| self.gates.iter().any(|gate| gate.inputs.contains(&wire));
        // There are just enough gates to give each wire one source, and each but the root one parent. Then the walk
        // from the root ends, and it misses the leaves of any cycle.
        (0..self.root()).all(has_parent)
            && (self.inputs.len()..=self.root()).all(|wire| self.gate(wire).is_some())
            && self.fold(self.root(), &|_| 1, &|_, left, right| left + right) == self.inputs.len()
    }

    fn root(&self) -> usize {
        2 * self.gates.len()
    }

    fn gate(&self, output: usize) -> Option<&Gate> {
        self.gates.iter().find(|gate| gate.output == output)
    }

    fn fold<T>(&self, wire: usize, leaf: &impl Fn(usize) -> T, join: &impl Fn(bool, T, T) -> T) -> T {
        let Some(Gate { is_or, inputs: [left, right], .. }) = self.gate(wire) else { return leaf(wire) };
        join(*is_or, self.fold(*left, leaf, join), self.fold(*right, leaf, join))
    }
}

/// The two sides of an AND. Each alone is uniformly random.
fn split(share: &Share, random: &mut Xof) -> [Share; 2] {
    let fresh = random.vector::<2>();
    [Zeroizing::new([share[0] - fresh[0], share[1] - fresh[1]]), fresh]
}

fn check_leaf_count(count: usize) -> Result<(), Error> {
    Error::check_limit(count, MAX_LEAVES, "leaves in a policy")
}

/// Returns the wire that carries `policy`.
fn flatten(policy: &Policy, gate_count: usize, leaves: &mut Vec<Leaf>, gates: &mut Vec<Gate>) -> usize {
    match policy {
        Policy::Leaf(leaf) => {
            leaves.push(leaf.clone());
            leaves.len() - 1
        }
        Policy::And(left, right) | Policy::Or(left, right) => {
            let inputs = [left, right].map(|side| flatten(side, gate_count, leaves, gates));
            let output = gate_count + 1 + gates.len();
            gates.push(Gate { is_or: matches!(policy, Policy::Or(..)), inputs, output });
            output
        }
    }
}

fn read_gates(reader: &mut Reader) -> Result<Vec<Gate>, Error> {
    let count = reader.count()?;
    check_leaf_count(count + 1)?;
    (0..count)
        .map(|_| {
            Ok(Gate { is_or: reader.flag()?, inputs: [reader.count()?, reader.count()?], output: reader.count()? })
        })
        .collect()
}
