from fca.context.context import Context


def test_adding_an_object_leaves_the_old_context_as_it_was():
    birds = Context.from_sets({"duck": ["flies", "swims"]})
    more = birds.with_object("penguin", ["swims"])
    assert (more.objects, more.cross_rows()) == (("duck", "penguin"), ["XX", ".X"])
    assert birds.objects == ("duck",)
