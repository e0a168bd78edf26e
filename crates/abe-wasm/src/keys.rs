//! Bindings to `geokey-keys`. Secrets arrive as owned vectors, so that their copies in WASM memory can be wiped.

use geokey_keys::ecdsa::{NistP256, NistP384, NistP521, Nonce};
use geokey_keys::{Malformed, Plaintext, SealingKey, TlsKeyName};
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct ColoIdentity(geokey_keys::ColoIdentity);

#[wasm_bindgen]
impl ColoIdentity {
    #[wasm_bindgen(js_name = fromSeed)]
    pub fn from_seed(seed: Vec<u8>) -> Result<ColoIdentity, JsValue> {
        geokey_keys::ColoIdentity::from_seed(&Plaintext::new(seed)).map(Self).map_err(malformed)
    }

    #[wasm_bindgen(js_name = publicKey)]
    pub fn public_key(&self) -> Vec<u8> {
        self.0.public_key().to_vec()
    }

    pub fn open(&self, context: &str, sealed: &[u8]) -> Result<Uint8Array, JsValue> {
        expose(self.0.open(context, sealed))
    }

    #[wasm_bindgen(js_name = channelTo)]
    pub fn channel_to(&self, peer: &[u8]) -> Result<Channel, JsValue> {
        self.0.shared_with(peer).map(Channel).map_err(malformed)
    }
}

#[wasm_bindgen(js_name = sealToColo)]
pub fn seal_to_colo(identity: &[u8], context: &str, plaintext: Vec<u8>) -> Result<Vec<u8>, JsValue> {
    geokey_keys::seal_to_colo(identity, context, &Plaintext::new(plaintext)).map_err(malformed)
}

/// Seals text between two colos.
#[wasm_bindgen]
pub struct Channel(SealingKey);

#[wasm_bindgen]
impl Channel {
    pub fn seal(&self, context: &str, text: &str) -> Vec<u8> {
        self.0.seal(&["geokey forward", context], text.as_bytes())
    }

    pub fn open(&self, context: &str, sealed: &[u8]) -> Result<String, JsValue> {
        let plaintext = self.0.open(&["geokey forward", context], sealed).map_err(malformed)?;
        Ok(String::from_utf8_lossy(&plaintext).into_owned())
    }
}

#[wasm_bindgen]
pub struct RootKey(SealingKey);

#[wasm_bindgen]
impl RootKey {
    #[wasm_bindgen(js_name = fromSecret)]
    pub fn from_secret(secret: Vec<u8>) -> Result<RootKey, JsValue> {
        SealingKey::from_secret(&Plaintext::new(secret)).map(Self).map_err(malformed)
    }

    pub fn seal(&self, context: &str, plaintext: Vec<u8>) -> Vec<u8> {
        self.0.seal(&["geokey root", context], &Plaintext::new(plaintext))
    }

    pub fn open(&self, context: &str, sealed: &[u8]) -> Result<Uint8Array, JsValue> {
        expose(self.0.open(&["geokey root", context], sealed))
    }

    pub fn derive(&self, purpose: &str) -> Uint8Array {
        self.0.derive(purpose).as_slice().into()
    }
}

#[wasm_bindgen]
pub struct PolicyKey(geokey_keys::PolicyKey);

#[wasm_bindgen]
impl PolicyKey {
    pub fn generate() -> PolicyKey {
        Self(geokey_keys::PolicyKey::generate())
    }

    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: Vec<u8>) -> Result<PolicyKey, JsValue> {
        geokey_keys::PolicyKey::from_bytes(&Plaintext::new(bytes)).map(Self).map_err(malformed)
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Uint8Array {
        self.0.expose_secret().as_slice().into()
    }

    #[wasm_bindgen(js_name = publicKey)]
    pub fn public_key(&self) -> Vec<u8> {
        self.0.public_key().to_vec()
    }

    #[wasm_bindgen(js_name = openTlsKey)]
    pub fn open_tls_key(
        &self,
        zone: &str,
        key_id: &str,
        policy_key_id: &str,
        wrapped_data_key: &[u8],
        sealed_key: &[u8],
    ) -> Result<Uint8Array, JsValue> {
        expose(self.0.open_tls_key(TlsKeyName { zone, key_id, policy_key_id }, wrapped_data_key, sealed_key))
    }

    #[wasm_bindgen(js_name = checkDataKey)]
    pub fn check_data_key(
        &self,
        zone: &str,
        key_id: &str,
        policy_key_id: &str,
        wrapped_data_key: &[u8],
    ) -> Result<(), JsValue> {
        self.0.check_data_key(TlsKeyName { zone, key_id, policy_key_id }, wrapped_data_key).map_err(malformed)
    }

    #[wasm_bindgen(js_name = rewrapDataKey)]
    pub fn rewrap_data_key(
        &self,
        zone: &str,
        key_id: &str,
        policy_key_id: &str,
        wrapped_data_key: &[u8],
        new_public_key: &[u8],
        new_policy_key_id: &str,
    ) -> Result<Vec<u8>, JsValue> {
        let name = TlsKeyName { zone, key_id, policy_key_id };
        self.0.rewrap_data_key(name, wrapped_data_key, new_public_key, new_policy_key_id).map_err(malformed)
    }
}

#[wasm_bindgen(js_name = sealTlsKey, unchecked_return_type = "{ wrappedDataKey: Uint8Array; sealedKey: Uint8Array }")]
pub fn seal_tls_key(
    policy_public_key: &[u8],
    zone: &str,
    key_id: &str,
    policy_key_id: &str,
    pkcs8: Vec<u8>,
) -> Result<Object, JsValue> {
    let name = TlsKeyName { zone, key_id, policy_key_id };
    let sealed = geokey_keys::seal_tls_key(policy_public_key, name, &Plaintext::new(pkcs8)).map_err(malformed)?;
    let result = Object::new();
    Reflect::set(&result, &"wrappedDataKey".into(), &Uint8Array::from(&sealed.wrapped_data_key[..]))?;
    Reflect::set(&result, &"sealedKey".into(), &Uint8Array::from(&sealed.sealed_key[..]))?;
    Ok(result)
}

#[wasm_bindgen(js_name = encodePss)]
pub fn encode_pss(modulus_bits: usize, digest: &[u8]) -> Result<Vec<u8>, JsValue> {
    geokey_keys::encode_pss(modulus_bits, digest).map_err(malformed)
}

/// Unused ECDSA nonces for one curve. They go in, and come out only as signatures.
macro_rules! nonce_pool {
    ($name:ident, $curve:ty) => {
        #[wasm_bindgen]
        #[derive(Default)]
        pub struct $name(Vec<Nonce<$curve>>);

        #[wasm_bindgen]
        impl $name {
            #[wasm_bindgen(constructor)]
            pub fn new() -> Self {
                Self::default()
            }

            /// Replaces the nonces with these fresh key pairs, each a scalar and then its point's x.
            pub fn refill(&mut self, pairs: Vec<u8>) -> Result<(), JsValue> {
                self.0 = Nonce::prepare(&Plaintext::new(pairs)).map_err(malformed)?;
                Ok(())
            }

            /// Returns nothing if no nonce is left.
            pub fn sign(&mut self, private_key: Vec<u8>, digest: &[u8]) -> Result<Option<Vec<u8>>, JsValue> {
                let private_key = Plaintext::new(private_key);
                self.0.pop().map(|nonce| nonce.sign(&private_key, digest)).transpose().map_err(malformed)
            }
        }
    };
}

nonce_pool!(P256Nonces, NistP256);
nonce_pool!(P384Nonces, NistP384);
nonce_pool!(P521Nonces, NistP521);

fn expose(plaintext: Result<Plaintext, Malformed>) -> Result<Uint8Array, JsValue> {
    Ok(plaintext.map_err(malformed)?.as_slice().into())
}

fn malformed(cause: Malformed) -> JsValue {
    let error = js_sys::Error::new(&cause.to_string());
    error.set_name("Malformed");
    error.into()
}
