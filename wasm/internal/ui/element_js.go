package ui

import (
	"syscall/js"

	"honnef.co/go/js/dom/v2"
)

var document = js.Global().Get("document")

// Element is an element of the page.
type Element = *dom.BasicHTMLElement

// Event is an event on the page.
type Event = *dom.BasicEvent

// Wrap is dom.WrapElement without its search through some seventy element types, each a call
// into JavaScript. It returns nil for null.
func Wrap(value js.Value) Element {
	if !value.Truthy() {
		return nil
	}
	return &dom.BasicHTMLElement{BasicElement: &dom.BasicElement{BasicNode: &dom.BasicNode{Value: value}}}
}

// Body is the page's body.
func Body() Element { return Wrap(document.Get("body")) }

// ByID finds an element, or returns nil.
func ByID(id string) Element { return Wrap(document.Call("getElementById", id)) }

// Find returns the first element inside root that matches the selector, or nil.
func Find(root Element, selector string) Element { return Wrap(root.Call("querySelector", selector)) }

// Closest returns the nearest element at or above the event's target that matches, or nil.
func Closest(event Event, selector string) Element {
	return Wrap(event.Get("target").Call("closest", selector))
}

// Value is what the control with that id holds.
func Value(id string) string { return ByID(id).Get("value").String() }

// Show shows or hides the element with that id.
func Show(id string, shown bool) { ByID(id).Set("hidden", !shown) }

// On listens for as long as the page lives. The handler must not block: to Await, start a goroutine.
func On(target js.Value, event string, handle func(Event)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(&dom.BasicEvent{Value: args[0]})
		return nil
	}))
}

// OnAction reports what the user does to elements inside root that have a data-action: a click
// with the data-value, input to a control with its value ("true" or "false" for a checkbox), and
// a form's submission. Each call of the handler has its own goroutine, so it may Await.
func OnAction(root Element, handle func(action, value string)) {
	On(root.Value, "click", func(event Event) {
		if source := Closest(event, "[data-action]"); source != nil && !source.Matches("input, select, textarea, form") {
			go handle(source.GetAttribute("data-action"), source.GetAttribute("data-value"))
		}
	})
	On(root.Value, "input", func(event Event) {
		source := Closest(event, "[data-action]:not(form)")
		if source == nil {
			return
		}
		value := source.Get("value")
		if source.Matches("[type=checkbox]") {
			value = js.Global().Call("String", source.Get("checked"))
		}
		go handle(source.GetAttribute("data-action"), value.String())
	})
	On(root.Value, "submit", func(event Event) {
		if form := Closest(event, "form[data-action]"); form != nil {
			event.PreventDefault()
			go handle(form.GetAttribute("data-action"), form.GetAttribute("data-value"))
		}
	})
}
