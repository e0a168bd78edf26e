//! Bindings to `tkn20`. They are public as `geokey/abe`, so every argument arrives unchecked: its type and size are
//! looked at before it is copied into WASM memory.

use js_sys::{Array, JsString, Object, Reflect, Uint8Array};
use tkn20::{Attributes, Error};
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use crate::policy::policy_error;

/// No policy, label or value needs as many.
const MAX_TEXT_LENGTH: usize = 65_535;

/// Makes a new system: the key that encrypts, and the key that issues attribute keys.
#[wasm_bindgen(unchecked_return_type = "{ publicKey: PublicKey; masterKey: MasterKey }")]
pub fn setup() -> Result<Object, Thrown> {
    let (public_key, master_key) = tkn20::setup()?;
    let keys = Object::new();
    Reflect::set(&keys, &"publicKey".into(), &PublicKey(public_key).into())?;
    Reflect::set(&keys, &"masterKey".into(), &MasterKey(master_key).into())?;
    Ok(keys)
}

/// Encrypts under any policy. It is not secret.
#[wasm_bindgen]
pub struct PublicKey(tkn20::PublicKey);

#[wasm_bindgen]
impl PublicKey {
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: &Uint8Array) -> Result<PublicKey, Thrown> {
        Ok(Self(tkn20::PublicKey::from_bytes(&read_encoded("public key", bytes)?)?))
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Encrypts for the keys that satisfy `policy`, such as `region: EU and not country: FR`.
    pub fn encrypt(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] policy: &JsValue,
        message: &Uint8Array,
    ) -> Result<Vec<u8>, Thrown> {
        let policy = geokey_policy::parse_abe(&read_text("policy", policy)?).map_err(policy_error)?;
        let message = read_bytes("message", message, tkn20::MAX_MESSAGE_BYTES, "bytes in a message")?;
        Ok(self.0.encrypt(&policy, &message)?)
    }
}

/// Issues keys for any attributes, and so can open everything. `free()` wipes it.
#[wasm_bindgen]
pub struct MasterKey(tkn20::MasterKey);

#[wasm_bindgen]
impl MasterKey {
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: &Uint8Array) -> Result<MasterKey, Thrown> {
        Ok(Self(tkn20::MasterKey::from_bytes(&read_encoded("master key", bytes)?)?))
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Uint8Array {
        self.0.to_bytes().as_slice().into()
    }

    pub fn keygen(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Record<string, string>")] attributes: &JsValue,
    ) -> Result<AttributeKey, Thrown> {
        Ok(AttributeKey(self.0.keygen(&read_attributes(attributes)?)?))
    }
}

/// Opens the ciphertexts whose policies its attributes satisfy. `free()` wipes it.
#[wasm_bindgen]
pub struct AttributeKey(tkn20::AttributeKey);

#[wasm_bindgen]
impl AttributeKey {
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: &Uint8Array) -> Result<AttributeKey, Thrown> {
        Ok(Self(tkn20::AttributeKey::from_bytes(&read_encoded("attribute key", bytes)?)?))
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Uint8Array {
        self.0.to_bytes().as_slice().into()
    }

    /// Throws `NotSatisfied` if the ciphertext is for other keys, and `Malformed` if it is broken.
    pub fn decrypt(&self, ciphertext: &Uint8Array) -> Result<Uint8Array, Thrown> {
        Ok(self.0.decrypt(&read_ciphertext(ciphertext)?)?.as_slice().into())
    }
}

/// The policy that a ciphertext enforces. Only decryption shows that the ciphertext is intact.
#[wasm_bindgen(js_name = policyOf)]
pub fn policy_of(ciphertext: &Uint8Array) -> Result<String, Thrown> {
    Ok(tkn20::policy_of(&read_ciphertext(ciphertext)?)?.to_string())
}

/// Whether a key issued for `attributes` would satisfy the ciphertext's policy.
#[wasm_bindgen(js_name = couldDecrypt)]
pub fn could_decrypt(
    #[wasm_bindgen(unchecked_param_type = "Record<string, string>")] attributes: &JsValue,
    ciphertext: &Uint8Array,
) -> Result<bool, Thrown> {
    Ok(tkn20::could_decrypt(&read_attributes(attributes)?, &read_ciphertext(ciphertext)?)?)
}

pub struct Thrown(JsValue);

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        thrown.set_name(match error {
            Error::NotSatisfied => "NotSatisfied",
            Error::Malformed { .. } => "Malformed",
            Error::TooLarge { .. } | Error::OutOfMemory => "TooLarge",
            Error::NoRandomness => "Error",
        });
        Self(thrown.into())
    }
}

impl From<JsValue> for Thrown {
    fn from(value: JsValue) -> Self {
        Self(value)
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

// These can run the caller's getters and proxies. An exception must come back as a value: one that passed through
// the WASM would leave the key borrowed and the stack unwound only in part.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Object, js_name = entries)]
    fn try_entries(object: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Uint8Array, js_name = "prototype.set.call")]
    fn try_copy(target: &mut [u8], source: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_namespace = Object, js_name = "prototype.toString.call")]
    fn try_kind(value: &JsValue) -> Result<String, JsValue>;
}

fn read_encoded(what: &'static str, value: &JsValue) -> Result<Zeroizing<Vec<u8>>, Thrown> {
    read_bytes(what, value, tkn20::MAX_ENCODED_BYTES, "bytes in a key or ciphertext")
}

/// It is not secret, and wiping a long one takes time.
fn read_ciphertext(value: &JsValue) -> Result<Vec<u8>, Thrown> {
    Ok(std::mem::take(&mut *read_encoded("ciphertext", value)?))
}

fn read_bytes(
    what: &'static str,
    value: &JsValue,
    limit: usize,
    unit: &'static str,
) -> Result<Zeroizing<Vec<u8>>, Thrown> {
    // Unlike `instanceof`, this knows arrays from other realms, such as a test runner's.
    if try_kind(value)? != "[object Uint8Array]" {
        return Err(Error::Malformed { what, why: "it must be a Uint8Array" }.into());
    }
    let length = Reflect::get(value, &"length".into())?.as_f64().unwrap_or_default() as usize;
    Error::check_limit(length, limit, unit)?;
    let mut bytes = Zeroizing::new(Vec::new());
    bytes.try_reserve_exact(length).map_err(|_| Error::OutOfMemory)?;
    bytes.resize(length, 0);
    try_copy(&mut bytes, value)?;
    Ok(bytes)
}

fn read_text(what: &'static str, value: &JsValue) -> Result<String, Error> {
    let text: &JsString = value.dyn_ref().ok_or(Error::Malformed { what, why: "it must be a string" })?;
    Error::check_limit(text.length() as usize, MAX_TEXT_LENGTH, "characters in a policy, label or value")?;
    Ok(text.into())
}

fn read_attributes(value: &JsValue) -> Result<Attributes, Thrown> {
    // A Map or an array has no such entries, and would quietly give the wrong key.
    if try_kind(value)? != "[object Object]" {
        return Err(Error::Malformed { what: "attributes", why: "they must be an object of labels and values" }.into());
    }
    let entries = try_entries(value)?;
    Error::check_limit(entries.length() as usize, tkn20::MAX_ATTRIBUTES, "labels in a key")?;
    let mut attributes = Attributes::new();
    for entry in entries.iter().map(JsCast::unchecked_into::<Array>) {
        attributes.insert(read_text("label", &entry.get(0))?, read_text("attribute value", &entry.get(1))?);
    }
    Ok(attributes)
}
