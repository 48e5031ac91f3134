package model

// A Sender is a Stage whose deployer lets each object choose how it is sent.
type Sender interface {
	Stage
	Method(*Object) Method
}

// MethodOf returns how one of the unit's objects is sent to the server.
func (u *Unit) MethodOf(object *Object) Method {
	if sender, found := StageOf[Sender](u); found {
		return sender.Method(object)
	}
	if u.Deployment == nil {
		return Create
	}
	return u.Apply.Method
}
