package otel_test

import (
	"context"
	"fmt"
	"log"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/parley-dst/parley/adapters/otel"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

func Example() {
	ctx := context.Background()
	spans := tracetest.NewInMemoryExporter()
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))
	extractor, chain := &middlewaretest.Extractor{}, &middlewaretest.Chain{Reply: "Hello!"}
	schema, err := state.Starter("outing")
	if err != nil {
		log.Fatal(err)
	}

	telemetry, err := otel.New(otel.Config{TracerProvider: tracers, Provider: "openai", Model: "gpt-4o-mini"})
	if err != nil {
		log.Fatal(err)
	}
	tracker, err := middleware.New(schema, extractor, middleware.Config{OnRead: telemetry.OnRead})
	if err != nil {
		log.Fatal(err)
	}
	bot := tracker.Wrap(chain, telemetry.Plugin)

	if _, err := bot.Answer(ctx, state.Message{Room: "friends", Speaker: "ana", Text: "hi"}); err != nil {
		log.Fatal(err)
	}
	if err := tracker.Close(ctx); err != nil {
		log.Fatal(err)
	}
	for _, span := range spans.GetSpans() {
		fmt.Println(span.Name)
	}
	// Unordered output:
	// chat gpt-4o-mini
	// invoke_workflow parley
}
