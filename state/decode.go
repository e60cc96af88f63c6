package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Decode fills a struct from the group's values and checks its `validate` tags.
//
// A field takes the slot of its name, or of the name in its `json` tag; letter
// case and separators do not matter, and "-" skips it. A slot with no value, in
// conflict or at "dontcare" leaves its field zero. Use a slice for ByUnion and a
// map for ByEach. A time.Time takes a date, at midnight UTC. A [Decision] takes
// the whole slot, with its vetoes and bounds.
func Decode[T any](goal Goal) (T, error) {
	var out, zero T
	fields, err := slotFields(reflect.TypeFor[T]())
	if err != nil {
		return zero, err
	}
	for name, decision := range goal.Slots {
		field, ok := named(fields, name, slotName)
		if !ok {
			continue
		}
		if err := decodeSlot(decision, reflect.ValueOf(&out).Elem().FieldByIndex(field.Index).Addr().Interface()); err != nil {
			return zero, fmt.Errorf("decode %s.%s into field %s: %w", goal.Domain, name, field.Name, err)
		}
	}
	if err := validateStruct(out); err != nil {
		return zero, fmt.Errorf("decode %s: %w", goal.Domain, err)
	}
	return out, nil
}

// SlotsOf returns the slots that Decode reads into a T. It is an error if a
// field matches no slot of the domain.
func SlotsOf[T any](schema *Schema, domain string) ([]string, error) {
	fields, err := slotFields(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		slot, ok := schema.Slot(domain, slotName(field))
		if !ok {
			return nil, fmt.Errorf("field %s matches no slot of domain %q", field.Name, domain)
		}
		names[i] = slot.Name
	}
	return names, nil
}

func slotFields(target reflect.Type) ([]reflect.StructField, error) {
	if target.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a goal decodes into a struct, not into %s", target)
	}
	var fields []reflect.StructField
	for _, field := range reflect.VisibleFields(target) {
		if field.Anonymous && field.Type.Kind() == reflect.Pointer {
			return nil, fmt.Errorf("%s embeds the pointer %s; embed the struct itself", target, field.Type)
		}
		if field.IsExported() && !field.Anonymous && slotName(field) != "-" {
			fields = append(fields, field)
		}
	}
	return fields, nil
}

func slotName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return cmp.Or(name, field.Name)
}

func decodeSlot(decision Decision, target any) error {
	if whole, ok := target.(*Decision); ok {
		*whole = decision
		return nil
	}
	value := decision.Value
	if value.IsZero() || value.DontCare() {
		return nil
	}
	switch target.(type) {
	case *time.Time, **time.Time:
		day, err := time.Parse(time.DateOnly, value.text)
		if err != nil {
			return fmt.Errorf("%q is not a date", value)
		}
		value = stringValue(day.Format(time.RFC3339))
	}
	data, err := value.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(data, target)
}

func validateStruct(value any) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("bad validate tag: %v", cause)
		}
	}()
	return validate.Struct(value)
}
