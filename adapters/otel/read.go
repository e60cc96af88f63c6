package otel

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/semconv/v1.41.0/genaiconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/parley-dst/parley/middleware"
)

// OnRead reports one extraction, its retries included. It fits middleware.Config.OnRead.
func (t *Telemetry) OnRead(ctx context.Context, report middleware.ReadReport) {
	name, kind := "parley.read", trace.SpanKindInternal
	var chat []attribute.KeyValue
	if t.config.Provider != "" {
		name, kind = strings.TrimSpace("chat "+t.config.Model), trace.SpanKindClient
		chat = append(chat, semconv.GenAIOperationNameChat, semconv.GenAIProviderNameKey.String(t.config.Provider))
		if t.config.Model != "" {
			chat = append(chat, semconv.GenAIRequestModel(t.config.Model))
		}
	}
	ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithTimestamp(report.Start), trace.WithAttributes(chat...),
		trace.WithAttributes(
			semconv.GenAIConversationID(report.Room),
			attribute.Int("parley.read.batch", report.Messages),
			attribute.Int("parley.read.messages", report.Read),
			attribute.Int("parley.read.rejections", report.Rejected),
			attribute.Int("parley.read.model_calls", report.Usage.Calls),
		))
	defer span.End(trace.WithTimestamp(report.Start.Add(report.Duration)))

	failure := metric.WithAttributes(t.outcome(span, report.Err)...)
	t.readDuration.Record(ctx, report.Duration.Seconds(), failure)
	t.messages.Add(ctx, int64(report.Read))
	t.rejected.Add(ctx, int64(report.Rejected))
	if chat != nil {
		t.chatDuration.Inst().Record(ctx, report.Duration.Seconds(), metric.WithAttributes(chat...), failure)
		t.recordUsage(ctx, span, report.Usage, metric.WithAttributes(chat...))
	}
}

func (t *Telemetry) recordUsage(ctx context.Context, span trace.Span, usage middleware.Usage, chat metric.MeasurementOption) {
	if usage.Input+usage.Output == 0 {
		return // the provider gave no counts, which is not the same as using none
	}
	span.SetAttributes(
		semconv.GenAIUsageInputTokens(usage.Input),
		semconv.GenAIUsageOutputTokens(usage.Output),
		semconv.GenAIUsageCacheReadInputTokens(usage.Cached),
	)
	record := func(kind genaiconv.TokenTypeAttr, count int) {
		t.chatTokens.Inst().Record(ctx, int64(count), chat, metric.WithAttributes(semconv.GenAITokenTypeKey.String(string(kind))))
	}
	record(genaiconv.TokenTypeInput, usage.Input)
	record(genaiconv.TokenTypeOutput, usage.Output)
	t.cached.Add(ctx, int64(usage.Cached), chat)
}
