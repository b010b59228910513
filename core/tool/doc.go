// Package tool turns a typed Go function into a tool that a model can call.
//
// [New] derives both schemas from the function's types, decodes and checks the
// arguments, and encodes the result within the size cap.
//
// # Arguments
//
// The input is a struct of bools, numbers, strings, slices and structs. Each
// field has a json tag, and may have these:
//
//	description          what the model reads
//	default              the value when the argument is left out
//	minimum, maximum     bounds of a number, or of each number in a slice
//	minLength, maxLength bounds of a string, in characters
//	minItems, maxItems   bounds of a slice
//	enum                 the allowed strings: enum:"FIFO,OPT"
//	aliases              other names for them: aliases:"optimal=OPT,min=OPT"
//
// A field is required unless it has a default, is a pointer or is tagged
// omitempty. A pointer left out stays nil even when it has a default, so the
// handler can tell that it was not stated. A json.Number keeps its exact digits.
//
// For rules that tags cannot express, the input may have a method
// Problems() []string. What it returns is refused together with the tags' own
// findings, and the handler does not run. It may see values that the tags
// refused, so write each field's name in double quotes: a problem that quotes a
// refused field is left out.
//
// # Results
//
// The output is a struct that embeds [Result]. A nil pointer is null, a nil
// slice is [], and a time.Time is UTC with milliseconds. Strings are taken for
// text from the machine: control characters, invalid UTF-8 and backslashes are
// escaped, and [Unescape] reverses that. Fields may have these tags:
//
//	description          what the field means
//	verbatim:"true"      prose: do not escape it
//	cut:"thin"           a series: past the size cap, thin it evenly instead of dropping its end
//	cut:"inside"         keep every item, and cut the lists within them
//	more                 a sentence that says how to get what the size cap cut
//	offset               for a [Page], the argument that pages it, if not "offset"
//
// If the output has a method Recount(), it is called on the cut copy, to correct
// fields that count what is returned.
package tool
