// The OpenTelemetry Collector's OTLP/HTTP receiver on the address given. It prints each span that it accepts as a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func main() {
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	check(confmap.NewFromStringMap(map[string]any{"protocols::http::endpoint": os.Args[1]}).Unmarshal(config))
	printer, err := consumer.NewTraces(printSpans)
	check(err)
	receiver, err := factory.CreateTraces(context.Background(), receivertest.NewNopSettings(factory.Type()), config, printer)
	check(err)
	check(receiver.Start(context.Background(), componenttest.NewNopHost()))
	log.Print("listening")
	// Ends with the test that holds its standard input.
	_, err = io.Copy(io.Discard, os.Stdin)
	check(err)
}

func printSpans(_ context.Context, traces ptrace.Traces) error {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				check(json.NewEncoder(os.Stdout).Encode(map[string]any{
					"colo":   resource.Resource().Attributes().AsRaw()["geokey.colo"],
					"name":   span.Name(),
					"kind":   span.Kind().String(),
					"trace":  span.TraceID().String(),
					"id":     span.SpanID().String(),
					"parent": span.ParentSpanID().String(),
				}))
			}
		}
	}
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
