// Fetches a page over a verified connection, and prints what was negotiated.
// Usage: go-client CA_FILE PORT HOST 1.2|1.3
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"net/http"
	"os"
)

func main() {
	caFile, port, host := os.Args[1], os.Args[2], os.Args[3]
	version := map[string]uint16{"1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}[os.Args[4]]
	pem, err := os.ReadFile(caFile)
	if err != nil {
		log.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	config := &tls.Config{RootCAs: roots, ServerName: host, MinVersion: version, MaxVersion: version}
	client := http.Client{Transport: &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}}
	response, err := client.Get("https://127.0.0.1:" + port)
	if err != nil {
		log.Fatal(err)
	}
	state := response.TLS
	fmt.Println(tls.VersionName(state.Version), state.PeerCertificates[0].PublicKeyAlgorithm, response.Proto, response.Status)
}
