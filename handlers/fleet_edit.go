package handlers

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

func (s *Server) loadEdit(c echo.Context) (views.Edit, error) {
	entry, err := s.findEntry(c, nameInPath(c))
	if err != nil {
		return views.Edit{}, err
	}
	if barred := callerOf(c).CheckAccess(entry); barred != nil {
		return views.Edit{}, s.refuse(c, entry.Name.String(), editing, barred)
	}
	if opened := c.FormValue("lineage"); opened != "" && opened != strconv.FormatInt(entry.Lineage.Key, 10) {
		return views.Edit{}, s.refuse(c, entry.Name.String(), editing, fleet.Replaced(entry.Name))
	}
	proven, err := s.Store.ProvenOwner(c.Request().Context(), entry.Resource)
	return views.Edit{
		Entry: entry, Was: entry.Lineage, Typed: entry.Lineage, Back: localPath(c.FormValue("back"), views.Path(entry.Name)),
		Inherited: entry.Lineage.Owner != "" && proven != entry.Lineage.Owner,
	}, err
}

func (s *Server) editForm(c echo.Context) error {
	edit, err := s.loadEdit(c)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.EditForm(edit))
}

// edit changes only what the person changed, so that saving a note cannot undo a protection that was set meanwhile.
func (s *Server) edit(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	edit, err := s.loadEdit(c)
	if err != nil {
		return err
	}
	who, entry := callerOf(c), edit.Entry
	edit.Was = fleet.Lineage{Owner: values.Get("was_owner"), Note: values.Get("was_note"), Protected: values.Get("was_protected") != ""}
	edit.Typed = fleet.Lineage{Owner: edit.Was.Owner, Protected: values.Get("protected") != ""}
	edit.Typed.Note, edit.NoteFault = shortText(values.Get("note"))
	if values.Has("owner") {
		edit.Typed.Owner = access.FoldAddress(values.Get("owner"))
	}
	edit.Confirmed = edit.Inherited && values.Get("confirm_owner") != "" && edit.Typed.Owner == entry.Lineage.Owner
	if owner := edit.Typed.Owner; owner != edit.Was.Owner || edit.Confirmed {
		if lack := who.CheckRole(access.Admin, entry.Name.Project); lack != nil {
			return s.refuse(c, entry.Name.String(), "Assign the owner", lack)
		}
		if owner != "" {
			edit.OwnerFault = access.AssigneeFault(owner, s.Store.Person(owner).Roles[entry.Name.Project], entry.Name.Project)
		}
		// An owner gets the secrets of the incarnation that is there now, which must be the one that the admin saw.
		if seen := values.Get("resource"); seen != "" && seen != strconv.FormatInt(entry.Key, 10) {
			edit.OwnerFault, edit.Confirmed = fleet.Replaced(entry.Name).Message, false
		}
	}
	if edit.Typed.Protected && !edit.Was.Protected && edit.NoteFault == "" {
		if edit.NoteFault, err = s.whyNotProtect(c, entry); err != nil {
			return err
		}
	}
	if edit.NoteFault+edit.OwnerFault != "" {
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.EditForm(edit))
	}
	err = s.Store.EditLineage(c.Request().Context(), entry.Lineage.Key, func(lineage *fleet.Lineage) (changes []fleet.AuditEntry) {
		audit := func(what, text string) {
			changes = append(changes, fleet.AuditEntry{Actor: who.Name, Subject: entry.Root().String(), What: what, Reason: text})
		}
		if typed := edit.Typed.Owner; typed != edit.Was.Owner {
			lineage.Owner = typed
			audit(ownerChange(entry, typed), "")
		}
		if edit.Typed.Note != edit.Was.Note {
			lineage.Note = edit.Typed.Note
			audit("Changed the note", lineage.Note)
		}
		if edit.Typed.Protected != edit.Was.Protected {
			lineage.Protected = edit.Typed.Protected
			audit(map[bool]string{true: "Protected it", false: "Lifted the protection"}[lineage.Protected], "")
		}
		return changes
	})
	if err == nil && edit.Confirmed {
		err = s.Store.ConfirmOwner(c.Request().Context(), entry.Lineage.Key, fleet.AuditEntry{
			Actor: who.Name, Subject: entry.Root().String(), What: "Confirmed " + edit.Typed.Owner + " as the owner",
		})
	}
	if err != nil {
		return err
	}
	return closeDialog(c, edit.Back)
}

func ownerChange(e *fleet.Entry, owner string) string {
	return "Changed the owner from " + cmp.Or(e.OwnedBy, "nobody") + " to " + cmp.Or(owner, "whom the config names")
}
