// Command circl puts CIRCL's public TKN20 API behind lines of JSON, for the interop tests and the benchmark.
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/cloudflare/circl/abe/cpabe/tkn20"
)

type request struct {
	Op         string
	Key        []byte
	Policy     string
	Attributes map[string]string
	Data       []byte
}

type answer struct {
	Data      []byte `json:"data"`
	MasterKey []byte `json:"masterKey,omitempty"`
	Error     string `json:"error,omitempty"`
	// The operation alone: its key is loaded and its policy parsed before the clock starts.
	Milliseconds float64 `json:"milliseconds"`
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var in request
		if err := input.Decode(&in); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		var out answer
		if err := run(in, &out); err != nil {
			out.Error = err.Error()
		}
		if err := output.Encode(out); err != nil {
			log.Fatal(err)
		}
	}
}

func run(in request, out *answer) (err error) {
	timed := func(operation func()) {
		start := time.Now()
		operation()
		out.Milliseconds = time.Since(start).Seconds() * 1000
	}
	switch in.Op {
	case "setup":
		public, master, err := tkn20.Setup(rand.Reader)
		if err != nil {
			return err
		}
		if out.Data, err = public.MarshalBinary(); err != nil {
			return err
		}
		out.MasterKey, err = master.MarshalBinary()
		return err
	case "keygen":
		var master tkn20.SystemSecretKey
		var attributes tkn20.Attributes
		var key tkn20.AttributeKey
		if err = master.UnmarshalBinary(in.Key); err != nil {
			return err
		}
		attributes.FromMap(in.Attributes)
		if timed(func() { key, err = master.KeyGen(rand.Reader, attributes) }); err != nil {
			return err
		}
		out.Data, err = key.MarshalBinary()
	case "encrypt":
		var public tkn20.PublicKey
		var policy tkn20.Policy
		if err = public.UnmarshalBinary(in.Key); err != nil {
			return err
		}
		if err = policy.FromString(in.Policy); err != nil {
			return err
		}
		timed(func() { out.Data, err = public.Encrypt(rand.Reader, policy, in.Data) })
	case "decrypt":
		var key tkn20.AttributeKey
		if err = key.UnmarshalBinary(in.Key); err != nil {
			return err
		}
		timed(func() { out.Data, err = key.Decrypt(in.Data) })
	default:
		err = fmt.Errorf("unknown operation %q", in.Op)
	}
	return err
}
